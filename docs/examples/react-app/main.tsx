import { useActionState, useState, type JSX } from 'react';
import { createRoot } from 'react-dom/client';
import { startAssistant } from './assistant.ts';

function App({ ask }: { ask: (prompt: string) => Promise<string> }): JSX.Element {
  const [orders, setOrders] = useState(3);
  const [answer, submit, waiting] = useActionState(
    (_: string, form: FormData) => ask(form.get('prompt') as string).catch(String),
    '',
  );
  return (
    <main>
      <h1 data-live-region="title">Orders</h1>
      <p>{orders} open</p>
      <button onClick={() => setOrders(orders + 1)}>New order</button>
      <form action={submit} data-live-patch-lock="">
        <input name="prompt" aria-label="Ask for a change" disabled={waiting} />
        <output>{answer}</output>
      </form>
    </main>
  );
}

const root = document.querySelector('#root') as HTMLElement;
createRoot(root).render(<App ask={await startAssistant(root)} />);
