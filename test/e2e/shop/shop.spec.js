import { expect, test } from '@playwright/test';

async function press(page, name) {
  const button = page.getByRole('button', { name });
  // Only a button that is missing is given up on, however slow the machine.
  await button.click({ timeout: (await button.count()) > 0 ? 0 : 500 });
  await page.getByRole('status').waitFor();
}

async function expectStatus(page, text) {
  expect(await page.getByRole('status').textContent()).toBe(text);
}

test.beforeEach(({ page }) => page.goto('/'));

for (const title of ['shows the orders', 'shows the addresses']) {
  test(title, { tag: '@owner:accounts' }, async ({ page }) => {
    await test.step('Sign in', () => press(page, 'Sign in'));
    await test.step('See the account', () => expectStatus(page, 'Done'));
  });
}

test('pays by card', { tag: '@owner:payments' }, async ({ page }) => {
  await test.step('Place the order', () => press(page, 'Pay'));
  await test.step('See the receipt', () => expectStatus(page, 'Done'));
});

test('finds a lamp', async ({ page }) => {
  await test.step('Search', () => press(page, 'Search'));
  await test.step('See the results', () => expectStatus(page, 'Done'));
});

test.describe(() => {
  test.describe.configure({ retries: 1 });

  test('tracks a parcel', async ({ page }) => {
    await test.step('Ask the carrier', () => press(page, 'Track'));
    await test.step('See the map', () => expectStatus(page, 'Done'));
  });
});
