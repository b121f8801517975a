/** Each row has ten elements. */
export function renderOrderRows(rowCount, day = 1) {
  const renderRow = (index) =>
    `<tr><td>${index + 1}</td><td><a href="#order-${index}">Order ${10_000 + index}</a></td><td>Customer ${index % 89}</td>` +
    `<td><time>2030-04-${10 + ((index * day) % 19)}</time></td><td>$${(index * 7.31).toFixed(2)}</td>` +
    `<td><span class="state">${['Paid', 'Open', 'Late'][index % 3]}</span></td></tr>`;
  return Array.from({ length: rowCount }, (_, index) => renderRow(index)).join('');
}
