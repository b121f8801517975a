// A form in the kind of dialog that `location.hash` names. The field is visible only while the dialog is open.
import * as Dialog from '@radix-ui/react-dialog';
import { createFocusTrap } from 'focus-trap';
import { createElement as h } from 'react';
import { createRoot } from 'react-dom/client';

const FORM_HTML = '<label>Note <input autofocus></label> <button>Save</button>';
const app = document.querySelector('#app');

function renderHtml(html) {
  app.setHTMLUnsafe(`<h1>Orders</h1>${html}`);
  return app.lastElementChild;
}

function renderRadixDialog(modal) {
  const content = h(
    Dialog.Content,
    { 'aria-describedby': undefined, style: { position: 'fixed', inset: '20% 40% auto 20%' } },
    h(Dialog.Title, null, 'Edit'),
    h('label', null, 'Note ', h('input')),
    h('button', null, 'Save'),
  );
  const overlay = h(Dialog.Overlay, { style: { position: 'fixed', inset: 0 } });
  const portal = h(Dialog.Portal, null, overlay, content);
  createRoot(app).render(h(Dialog.Root, { modal }, h(Dialog.Trigger, null, 'Edit'), portal));
}

function renderWithOpener(html, onOpen) {
  const container = renderHtml(`<button id="opener">Edit</button>${html}`);
  document.querySelector('#opener').addEventListener('click', () => onOpen(container));
}

const renderNativeDialog = (attributes) =>
  renderWithOpener(`<dialog ${attributes}>${FORM_HTML}</dialog>`, (dialog) => dialog.showModal());

const renderFocusTrap = (options) =>
  renderWithOpener(`<div hidden>${FORM_HTML}</div>`, (container) => {
    container.hidden = false;
    createFocusTrap(container, { ...options, onDeactivate: () => (container.hidden = true) }).activate();
  });

const RENDERERS = {
  'radix-modal': () => renderRadixDialog(true),
  'radix-non-modal': () => renderRadixDialog(false),
  'native-modal': () => renderNativeDialog(''),
  'native-light-dismiss': () => renderNativeDialog('closedby="any"'),
  'native-modal-popover': () =>
    renderWithOpener(`<dialog><div popover>${FORM_HTML}</div></dialog>`, (dialog) => {
      dialog.showModal();
      dialog.firstChild.showPopover();
    }),
  'focus-trap': () => renderFocusTrap({}),
  'focus-trap-light-dismiss': () => renderFocusTrap({ clickOutsideDeactivates: true }),
  popover: () =>
    renderHtml(`<button popovertarget="form">Edit</button><div id="form" popover>${FORM_HTML}</div>`),
  'shadow-popover': () =>
    renderWithOpener(
      `<div><template shadowrootmode="open"><div popover>${FORM_HTML}</div></template></div>`,
      (host) => host.shadowRoot.firstChild.showPopover(),
    ),
  // Registered before the embed boots, so it runs before the embed's own listeners.
  'window-click-trap': () => {
    renderWithOpener(`<div hidden>${FORM_HTML}</div>`, (container) => (container.hidden = false));
    const suppressOutsideClick = (event) => {
      if (app.contains(event.target)) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    addEventListener('click', suppressOutsideClick, true);
  },
};

RENDERERS[location.hash.slice(1)]();
