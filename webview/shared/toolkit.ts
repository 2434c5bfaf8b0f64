// The toolkit is archived upstream, so this is the only module that names it.
import {
  provideVSCodeDesignSystem,
  vsCodeButton,
  vsCodeCheckbox,
  vsCodeTextArea,
  vsCodeTextField,
} from '@vscode/webview-ui-toolkit';
import type { HTMLAttributes } from 'preact';

provideVSCodeDesignSystem().register(vsCodeButton(), vsCodeCheckbox(), vsCodeTextArea(), vsCodeTextField());

type Control<Properties> = HTMLAttributes<HTMLElement & Properties> &
  Partial<Properties> & { disabled?: boolean };
type TextControl = { value: string; placeholder: string; ariaInvalid: string };

declare module 'preact' {
  // eslint-disable-next-line @typescript-eslint/no-namespace -- JSX can be extended in no other way
  namespace JSX {
    interface IntrinsicElements {
      'vscode-button': Control<{ appearance: 'primary' | 'secondary' }>;
      'vscode-checkbox': Control<{ checked: boolean }>;
      'vscode-text-field': Control<TextControl>;
      'vscode-text-area': Control<TextControl & { rows: number; resize: 'vertical' }>;
    }
  }
}
