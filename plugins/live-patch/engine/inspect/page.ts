import { truncate, collapseWhitespace } from '../../../../lib/text/text.ts';
import { getAccessibleName } from '../dom/accessible-name.ts';
import {
  describeField,
  getFieldLabel,
  getHiddenInputType,
  isInteractableField,
  describeFieldRestriction,
} from '../dom/fields.ts';
import type { FingerprintCalculator } from '../compile/fingerprint.ts';
import {
  MAX_OUTLINE_CHARACTERS,
  MAX_OUTLINE_TEXT_CHARACTERS,
  MAX_PROJECTED_ELEMENTS,
  MAX_SCANNED_ELEMENTS,
} from '../limits.ts';
import { CLASS_SENTINEL, REGION_ATTRIBUTE } from '../dom/markers.ts';
import { MASKED_TEXT, MaskDetector } from '../dom/masking.ts';
import { describeBoundary } from '../dom/protection.ts';
import { getRole } from '../dom/roles.ts';
import { isCodeOrMetadata, getAncestors, getRenderedChildren, getRenderedParent } from '../dom/trees.ts';
import type { RefRegistry } from './refs.ts';

/** `brief` gives refs to lines and controls; `parts` also to the pieces of a row or control; `full` to everything, with tags and classes. */
export type DetailLevel = 'brief' | 'parts' | 'full';

/** Roles whose entire content is written on one line. */
const SINGLE_LINE_ROLE = /^(?:link|button|row|h\d|heading|tab|menuitem|option|img)$/;
/** Marks one level of nesting. Before a number it costs one token less than spaces. */
const INDENT_MARKER = '>';
const ARIA_STATES = ['pressed', 'checked', 'selected', 'expanded', 'disabled', 'current'];

export interface OutlinePageOptions {
  readonly detail: DetailLevel;
  readonly resumeAt: Node | undefined;
  /** Fields also get refs, for click and type actions. */
  readonly includesFields: boolean;
  /** A very long text is truncated around the first match of this pattern. */
  readonly searchPattern: RegExp | undefined;
}

interface OutlineLine {
  readonly element: Element;
  readonly label: string;
  readonly parent: OutlineLine | undefined;
  /** Inside a row, link or heading, blocks do not start new lines. */
  readonly isSingleLine: boolean;
  text: string;
  /** The one element that all of `text` came from, or null once there are several. */
  source: Element | null | undefined;
  /** Set once the line has been written. */
  depth?: number;
}

/** Writes one page of an outline. Only editable elements get a ref. */
export class OutlinePage {
  readonly lines: string[] = [];
  /** Where the next page starts, once this one is full. */
  next: Node | undefined;
  readonly #fingerprints: FingerprintCalculator;
  readonly #refs: RefRegistry;
  readonly #detail: DetailLevel;
  readonly #searchPattern: RegExp | undefined;
  readonly #includesFields: boolean;
  readonly #masks = new MaskDetector();
  readonly #firstNode: Node | undefined;
  #resumeAt: Node | undefined;
  #resumePath: ReadonlySet<Node>;
  #scannedCount = 0;
  #projectedCount = 0;
  #characterCount = 0;
  #depth = 0;

  constructor(
    fingerprints: FingerprintCalculator,
    refs: RefRegistry,
    { detail, resumeAt, includesFields, searchPattern }: OutlinePageOptions,
  ) {
    this.#searchPattern = searchPattern;
    this.#includesFields = includesFields;
    this.#fingerprints = fingerprints;
    this.#refs = refs;
    this.#detail = detail;
    this.#firstNode = resumeAt;
    this.#resumeAt = resumeAt;
    const resumeElement = resumeAt instanceof Element ? resumeAt : undefined;
    this.#resumePath = new Set(getAncestors(resumeElement ?? null, getRenderedParent));
  }

  get resumed(): boolean {
    return this.#resumeAt === undefined;
  }

  write(root: Element): void {
    if (!this.next && (this.resumed || this.#resumePath.has(root))) this.#writeElement(root, undefined);
  }

  #writeChildren(parent: Element, line: OutlineLine, visible: boolean): void {
    let cellCount = 0;
    let isMasked: boolean | undefined;
    for (const child of getRenderedChildren(parent)) {
      if (this.next) return;
      if (!this.resumed && !this.#resumePath.has(child)) continue;
      if (child instanceof Element) {
        if (child.matches('td,th,[role$="cell"],[role$="header"]') && cellCount++ > 0)
          this.#appendText(line, ' | ', null);
        this.#writeElement(child, line);
      } else if (child instanceof Text && visible) {
        const text = child.data.replace(/\s+/g, ' ');
        if (text === ' ' || text === '' || !(isMasked ??= this.#masks.isMasked(parent)))
          this.#appendText(line, createExcerpt(text, this.#searchPattern), parent);
        // One placeholder per run of nodes, so that their count does not leak the text's length.
        else if (!line.text.trimEnd().endsWith(MASKED_TEXT)) this.#appendText(line, MASKED_TEXT, parent);
      }
    }
  }

  #writeElement(element: Element, line: OutlineLine | undefined): void {
    if (element === this.#resumeAt) this.#resumeAt = undefined;
    if (isCodeOrMetadata(element) || this.#checkPageLimit(element)) return;
    const style = getComputedStyle(element);
    const { display } = style;
    if (display === 'none' || (display !== 'contents' && !element.checkVisibility())) return;
    const visible = style.visibility === 'visible';
    if (this.#fingerprints.protectionIndex.boundaries.has(element)) {
      if (visible) this.#writeProtectedElement(element, line);
      return;
    }

    const label = visible ? this.#getLabel(element, style) : '';
    const inline = display.startsWith('inline') || display === 'contents' || element.localName === 'br';
    this.#depth++;
    if (
      !line ||
      (!inline && !line.isSingleLine) ||
      (element.hasAttribute(REGION_ATTRIBUTE) && !line.isSingleLine)
    ) {
      this.#writeBlock(element, label, line, visible);
    } else if (label !== '' || (this.#detail === 'parts' && line.isSingleLine && isTextSegment(element))) {
      this.#writeInlineElement(element, label || element.localName, line, visible);
    } else {
      const gap = display === 'inline' && element.localName !== 'br' ? '' : ' ';
      line.text += gap;
      this.#writeChildren(element, line, visible);
      line.text += gap;
    }
    this.#depth--;
  }

  #checkPageLimit(element: Element): boolean {
    if (!this.resumed) return false;
    // Each open ancestor may still need a line of its own.
    const isFull =
      this.#scannedCount >= MAX_SCANNED_ELEMENTS ||
      this.#projectedCount + this.#depth >= MAX_PROJECTED_ELEMENTS ||
      this.#characterCount >= MAX_OUTLINE_CHARACTERS;
    if (isFull && this.#scannedCount > 0) this.next = element;
    this.#scannedCount++;
    return this.next !== undefined;
  }

  #writeBlock(element: Element, label: string, parent: OutlineLine | undefined, visible: boolean): void {
    if (parent) this.#flushLine(parent);
    const isSingleLine = SINGLE_LINE_ROLE.test(getRole(element) ?? '');
    const line: OutlineLine = { element, label, parent, isSingleLine, text: '', source: undefined };
    this.#writeChildren(element, line, visible);
    if (line.depth === undefined && line.text.trim() === '' && visible && label !== '')
      line.text = this.#getAccessibleName(element);
    this.#flushLine(line);
    const needsOwnLine =
      element.hasAttribute(REGION_ATTRIBUTE) ||
      this.#detail === 'full' ||
      /^(?:button|link|canvas)/.test(label);
    if (needsOwnLine && visible && !this.next) this.#writeContainers(line);
  }

  #writeInlineElement(element: Element, label: string, line: OutlineLine, visible: boolean): void {
    const inner: OutlineLine = {
      element,
      label,
      parent: line,
      isSingleLine: true,
      text: '',
      source: undefined,
    };
    this.#writeChildren(element, inner, visible);
    const text = collapseWhitespace(inner.text) || this.#getAccessibleName(element);
    if (text === '' && (this.next || !/^(?:button|link|checkbox|radio|range|select)/.test(label))) return;
    // Links are the most common inline element, so their role is omitted.
    const content = text === '' ? label : label === 'link' ? text : `${label}: ${text}`;
    line.text += `${/^\s/.test(inner.text) ? ' ' : ''}[${this.#issueRef(element, true)} ${content}]${/\s$/.test(inner.text) ? ' ' : ''}`;
    line.source = null;
  }

  #writeProtectedElement(element: Element, line: OutlineLine | undefined): void {
    const text = this.#formatUsableField(element) ?? `[protected ${describeBoundary(element)}]`;
    this.#projectedCount++;
    if (line) this.#appendText(line, text, null);
    else this.lines.push(text);
  }

  #formatUsableField(element: Element): string | undefined {
    if (!this.#includesFields) return undefined;
    const label = getFieldLabel(element);
    if (!isInteractableField(element, label)) return undefined;
    const description = describeField(element, label);
    const ref = this.#refs.issue(element, false, this.#fingerprints, {
      description,
      describe: describeField,
    });
    return `[${ref} ${description}${describeFieldRestriction(element)}]`;
  }

  #appendText(line: OutlineLine, text: string, source: Element | null): void {
    line.text += text;
    this.#characterCount += text.length;
    if (text.trim() !== '') line.source = line.source === undefined || line.source === source ? source : null;
  }

  /** Writes the buffered text as a line. */
  #flushLine(line: OutlineLine): void {
    const text = collapseWhitespace(line.text);
    const { source } = line;
    line.text = '';
    line.source = undefined;
    if (text === '' || /^[ |]*$/.test(text)) return;
    // Text that follows a child block goes below the line that already names its container.
    const label = line.depth === undefined ? line.label : '';
    const depth = this.#writeContainers(label === '' ? line : line.parent);
    const indent = INDENT_MARKER.repeat(depth);
    if (label === '' && /^\[[^[\]]*\]$/.test(text) && source === null) {
      this.lines.push(indent + text);
      return;
    }
    // For plain text, the ref is the innermost element, so that an edit preserves a sibling icon.
    const ref = this.#issueRef(label === '' ? (source ?? line.element) : line.element, true);
    this.lines.push(`${indent}${ref}${label && ` ${label}`}: ${text}`);
    if (label !== '') line.depth = depth;
  }

  /**
   * Writes the labelled ancestors of a line, now that they have content. Returns the depth for their
   * children.
   */
  #writeContainers(line: OutlineLine | undefined): number {
    if (!line) return 0;
    if (line.label === '') return this.#writeContainers(line.parent);
    if (line.depth === undefined) {
      line.depth = this.#writeContainers(line.parent);
      // A name from its content would repeat the lines below.
      const name = line.element.matches('[aria-label], [aria-labelledby]')
        ? getAccessibleName(line.element, this.#masks)
        : '';
      this.lines.push(
        `${INDENT_MARKER.repeat(line.depth)}${this.#issueRef(line.element, false)} ${line.label}${name && name !== MASKED_TEXT ? ` "${truncate(name, 80)}"` : ''}`,
      );
    }
    return line.depth + 1;
  }

  /** The name of an element with no text on this page. Empty if its content continues on another page. */
  #getAccessibleName(element: Element): string {
    const isSplit = this.next !== undefined || (this.#resumePath.has(element) && element !== this.#firstNode);
    return isSplit ? '' : truncate(getAccessibleName(element, this.#masks), 200);
  }

  #issueRef(element: Element, includesText: boolean): string {
    this.#projectedCount++;
    if (this.#fingerprints.protectionIndex.boundaryByAncestor.has(element)) return '-';
    return String(
      this.#refs.issue(element, includesText && !element.hasAttribute(REGION_ATTRIBUTE), this.#fingerprints),
    );
  }

  #getLabel(element: Element, style: CSSStyleDeclaration): string {
    const role =
      getRole(element) ??
      (this.#includesFields ? getHiddenInputType(element) : undefined) ??
      (this.#detail === 'brief' && isVisualContainer(element, style)
        ? `box${getClassSuffix(element)}`
        : undefined);
    const region = element.getAttribute(REGION_ATTRIBUTE);
    const labelParts = [
      role,
      this.#detail === 'full' && createSelectorHint(element),
      region && `region=${JSON.stringify(truncate(region, 100))}`,
    ];
    if (role)
      labelParts.push(
        ...ARIA_STATES.filter((state) => hasAriaState(element, state)).map((state) => `(${state})`),
      );
    return labelParts.filter(Boolean).join(' ');
  }
}

/**
 * Whether `element` is one of several text segments, such as a table cell or the label beside a button's
 * icon.
 */
function isTextSegment(element: Element): boolean {
  const isOnlyControl =
    element.childElementCount === 1 && getRole(element.firstElementChild ?? element) !== undefined;
  return (element.parentElement?.childElementCount ?? 0) > 1 && !isOnlyControl;
}

function createExcerpt(text: string, searchPattern: RegExp | undefined): string {
  const matchIndex =
    searchPattern && text.length > MAX_OUTLINE_TEXT_CHARACTERS ? text.search(searchPattern) : -1;
  const start = matchIndex - MAX_OUTLINE_TEXT_CHARACTERS / 2;
  return truncate(start > 0 ? `…${text.slice(start)}` : text, MAX_OUTLINE_TEXT_CHARACTERS);
}

function hasAriaState(element: Element, state: string): boolean {
  return (
    (element.getAttribute(`aria-${state}`) ?? 'false') !== 'false' ||
    (state === 'disabled' && element.hasAttribute(state))
  );
}

/** Whether `element` is styled as a card or panel, which a user would refer to as a unit. */
function isVisualContainer(element: Element, style: CSSStyleDeclaration): boolean {
  if (
    element.childElementCount < 2 ||
    !element.matches('div,section,article') ||
    style.display.startsWith('inline')
  )
    return false;
  return style.boxShadow !== 'none' || style.borderLeftWidth !== '0px' || style.borderTopLeftRadius !== '0px';
}

/** The first class name distinguishes a card from its header. */
function getClassSuffix({ classList: [first = ''] }: Element): string {
  return /^[a-z][a-z-]{2,23}$/.test(first) && first !== CLASS_SENTINEL ? `.${first}` : '';
}

function createSelectorHint(element: Element): string {
  const classes = [...element.classList].filter((name) => name !== CLASS_SENTINEL).slice(0, 4);
  const id = element.getAttribute('id');
  return truncate(
    `${element.localName}${id ? `#${CSS.escape(id)}` : ''}${classes.map((name) => `.${CSS.escape(name)}`).join('')}`,
    160,
  );
}
