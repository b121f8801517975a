import { expect, test } from '../support/desktop.ts';

test('the password column of an attached CSV is withheld from a remote model', async ({ desktop, model }) => {
  const password = ['Winter', '2031'].join('-');
  const requests = [];
  model.on({ predicate: () => true }, ({ messages }) => {
    requests.push(JSON.stringify(messages));
    return { content: 'One login.' };
  });
  await desktop.addModel({ address: `${model.url}/v1` });
  await desktop.echo.getByLabel('Files to attach').setInputFiles({
    name: 'logins.csv',
    mimeType: 'text/csv',
    buffer: Buffer.from(`name,url,username,password\r\nBank,https://bank.test,ann,${password}\r\n`),
  });
  await expect(desktop.echo.getByText('logins.csv')).toBeVisible();
  await desktop.sendMessage('Count the logins.');
  await expect(desktop.log).toContainText('One login.');
  expect(requests.join()).toContain('https://bank.test,ann,[secret withheld]');
  expect(requests.join()).not.toContain(password);
});
