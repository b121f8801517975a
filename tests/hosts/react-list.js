import { createElement as h, useState } from 'react';
import { createRoot } from 'react-dom/client';

const FRUIT = [
  { name: 'Apple', price: 3 },
  { name: 'Banana', price: 1 },
  { name: 'Cherry', price: 8 },
];

function Shop() {
  const [items, setItems] = useState(FRUIT);
  const [sale, setSale] = useState(false);
  const isKeyed = location.hash === '#keyed';
  const renderButton = (label, onClick) => h('button', { onClick }, label);
  return h(
    'main',
    null,
    // Bare text beside conditional siblings is what breaks React when a text node is replaced.
    h(
      'h1',
      { className: sale ? 'title sale' : 'title' },
      sale && h('b', null, ''),
      'Fruit',
      !sale && h('i', null, ''),
    ),
    h(
      'ul',
      null,
      items.map(({ name, price }, index) =>
        h(
          'li',
          { key: isKeyed ? name : index },
          h('span', null, name),
          ' $',
          price,
          ' ',
          renderButton('Remove', () => setItems(items.filter((item) => item.name !== name))),
        ),
      ),
    ),
    renderButton('Rotate', () => setItems([...items.slice(1), items[0]])),
    renderButton('Raise prices', () => setItems(items.map((item) => ({ ...item, price: item.price + 1 })))),
    renderButton('Toggle sale', () => setSale(!sale)),
    renderButton('Reset', () => setItems(FRUIT)),
  );
}

createRoot(document.querySelector('#app')).render(h(Shop));
