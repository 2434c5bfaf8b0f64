import type { ComponentChildren, JSX } from 'preact';
import { t } from './l10n';
import './toolkit';

/** A codicon. It is decoration: say the same in text, or in the label of its button. */
export function Icon({ name, spin }: { name: string; spin?: boolean }): JSX.Element {
  return <span class={`codicon codicon-${name}${spin ? ' codicon-modifier-spin' : ''}`} aria-hidden="true" />;
}

interface ButtonProps {
  children: string;
  icon?: string;
  disabled?: boolean;
  onClick: (event: MouseEvent) => void;
}

export function Button(props: ButtonProps & { secondary?: boolean }): JSX.Element {
  const { children, icon, secondary, disabled = false, onClick } = props;
  return (
    <vscode-button
      appearance={secondary ? 'secondary' : 'primary'}
      disabled={disabled}
      onClick={disabled ? undefined : onClick}
    >
      {children}
      {icon && <span slot="start" class={`codicon codicon-${icon}`} aria-hidden="true" />}
    </vscode-button>
  );
}

/** A button as in the editor's toolbars. With `iconOnly`, its text is the tooltip and the accessible name. */
export function QuietButton(props: ButtonProps & { iconOnly?: boolean; pressed?: boolean }): JSX.Element {
  const { children, icon, iconOnly, pressed, disabled, onClick } = props;
  const label = iconOnly ? children : undefined;
  return (
    <button
      type="button"
      class="quiet-button"
      title={label}
      aria-label={label}
      aria-pressed={pressed}
      disabled={disabled}
      onClick={onClick}
    >
      {icon && <Icon name={icon} />}
      {!iconOnly && children}
    </button>
  );
}

interface InputProps<Value> {
  label: string;
  value: Value;
  disabled?: boolean;
  onChange: (value: Value) => void;
}

export function Checkbox({ label, value, disabled = false, onChange }: InputProps<boolean>): JSX.Element {
  return (
    <vscode-checkbox
      checked={value}
      disabled={disabled}
      // The toolkit also reports a change that came from `value`.
      onChange={({ currentTarget: { checked } }) => checked !== value && onChange(checked)}
    >
      {label}
    </vscode-checkbox>
  );
}

/** In an input method, Enter and Escape are about the word. Safari says so only by the key's code. */
export function isComposing(event: KeyboardEvent): boolean {
  // eslint-disable-next-line @typescript-eslint/no-deprecated
  return event.isComposing || event.keyCode === 229;
}

interface TextProps extends InputProps<string> {
  placeholder?: string;
  invalid?: boolean;
  /** Makes it a box of that many lines. */
  rows?: number;
  /** Enter calls this, and Shift+Enter starts a new line. */
  onSubmit?: () => void;
}

export function TextField(props: TextProps): JSX.Element {
  const { label, value, rows, placeholder = '', invalid = false, disabled = false, onSubmit } = props;
  const onKeyDown = (event: KeyboardEvent): void => {
    if (!onSubmit || event.key !== 'Enter' || event.shiftKey || isComposing(event)) return;
    event.preventDefault();
    onSubmit();
  };
  const shared = {
    value,
    placeholder,
    disabled,
    onKeyDown,
    ariaInvalid: String(invalid),
    class: invalid ? 'invalid' : '',
    onInput: (event: { currentTarget: { value: string } }) => props.onChange(event.currentTarget.value),
  };
  return rows === undefined ? (
    <vscode-text-field {...shared}>{label}</vscode-text-field>
  ) : (
    <vscode-text-area {...shared} rows={rows} resize="vertical">
      {label}
    </vscode-text-area>
  );
}

/** The browser's own list, since the toolkit's loses its value when its options change. */
export function Select(
  props: InputProps<string> & { options: { value: string; label: string }[] },
): JSX.Element {
  const { label, value, options, disabled, onChange } = props;
  return (
    <label class="select">
      {label}
      <select value={value} disabled={disabled} onChange={(event) => onChange(event.currentTarget.value)}>
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
      <Icon name="chevron-down" />
    </label>
  );
}

interface BannerProps {
  kind: 'info' | 'warning' | 'error';
  children: ComponentChildren;
  action?: ComponentChildren;
  onDismiss?: () => void;
}

export function Banner({ kind, children, action, onDismiss }: BannerProps): JSX.Element {
  return (
    <div class={`banner ${kind}`} role={kind === 'error' ? 'alert' : 'status'}>
      <Icon name={kind} />
      <span class="banner-text">{children}</span>
      {action}
      {onDismiss && (
        <QuietButton icon="close" iconOnly onClick={onDismiss}>
          {t('Dismiss')}
        </QuietButton>
      )}
    </div>
  );
}

export function Fold(props: { title: string; open?: boolean; children: ComponentChildren }): JSX.Element {
  return (
    <details class="fold" open={props.open}>
      <summary>
        <Icon name="chevron-right" />
        {props.title}
      </summary>
      <div class="fold-body">{props.children}</div>
    </details>
  );
}
