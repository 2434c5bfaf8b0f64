import { type ComponentChild, render } from 'preact';
import './base.css';

export function mount(page: ComponentChild): void {
  render(page, document.getElementById('root') ?? document.body);
}
