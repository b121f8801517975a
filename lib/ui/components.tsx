import { CircleAlert, Info } from 'lucide-preact';
import {
  render,
  type ButtonHTMLAttributes,
  type ComponentChildren,
  type ComponentType,
  type JSX,
} from 'preact';
import { useErrorBoundary, useLayoutEffect, useRef } from 'preact/hooks';
import { ignoreRepeatedClicks } from './repeated-clicks.ts';

type Icon = ComponentType<{ size?: number }>;
type ButtonProps = Pick<
  ButtonHTMLAttributes<HTMLButtonElement>,
  'onClick' | 'disabled' | 'type' | 'title' | 'aria-expanded' | 'aria-pressed' | 'popovertarget'
> & { 'data-repeatable'?: true };

export type ColorVariant = 'neutral' | 'accent' | 'good' | 'warn' | 'bad';

/**
 * The event that bubbles from a view's mount point when the view throws while rendering. The view is then
 * unmounted.
 */
export const CRASH_EVENT = 'webgpu-os-crash';

function ErrorBoundary({
  parent,
  children,
}: {
  parent: HTMLElement;
  children: JSX.Element;
}): JSX.Element | null {
  const [caughtError] = useErrorBoundary((error: unknown) => {
    reportError(error);
    parent.dispatchEvent(new ErrorEvent(CRASH_EVENT, { error, bubbles: true }));
  }) as [unknown, unknown];
  return caughtError ? null : children;
}

export function mountView(view: JSX.Element, parent: HTMLElement): () => void {
  ignoreRepeatedClicks(parent);
  render(<ErrorBoundary parent={parent}>{view}</ErrorBoundary>, parent);
  return () => render(null, parent);
}

export function Button({
  icon: Icon,
  variant = '',
  children,
  ...rest
}: ButtonProps & {
  icon?: Icon;
  variant?: 'primary' | 'quiet' | '';
  children: ComponentChildren;
}): JSX.Element {
  return (
    <button type="button" class={`button ${variant}`} {...rest}>
      {Icon && <Icon size={15} />}
      <span>{children}</span>
    </button>
  );
}

export function IconButton({
  icon: Icon,
  label,
  variant = 'quiet',
  ...rest
}: ButtonProps & { icon: Icon; label: string; variant?: 'primary' | 'quiet' }): JSX.Element {
  return (
    <button type="button" class={`button ${variant} icon-only`} aria-label={label} title={label} {...rest}>
      <Icon size={15} />
    </button>
  );
}

export function StatusBadge({
  tone,
  children,
}: {
  tone: ColorVariant;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <span class="pill" data-tone={tone}>
      {children}
    </span>
  );
}

export function Notice({
  tone,
  children,
}: {
  tone: 'neutral' | 'warn' | 'bad';
  children: ComponentChildren;
}): JSX.Element {
  return (
    <div class="notice" data-tone={tone} role={tone === 'bad' ? 'alert' : 'status'}>
      {tone === 'neutral' ? <Info size={15} /> : <CircleAlert size={15} />}
      <div>{children}</div>
    </div>
  );
}

export function EmptyState({
  icon: Icon,
  title,
  children,
}: {
  icon: Icon;
  title: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <div class="empty-state">
      <span class="empty-icon">
        <Icon size={22} />
      </span>
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function FormField({
  label,
  hint,
  children,
}: {
  label: string;
  hint?: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <div class="field">
      <label>
        <span>{label}</span>
        {children}
      </label>
      {hint && <small>{hint}</small>}
    </div>
  );
}

/** Shows DOM that `build` creates without Preact, and rebuilds it when `source` changes. */
export function DomContent<Source>({
  source,
  build,
  class: className,
}: {
  source: Source;
  build: (source: Source) => Node;
  class?: string;
}): JSX.Element {
  const containerRef = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => containerRef.current?.replaceChildren(build(source)), [source, build]);
  return <div ref={containerRef} class={className} />;
}
