import { PlaywrightAiFixture } from '@midscene/web/playwright';
import { test as base, expect } from '@playwright/test';
import { NO_WAITS } from './browser.mjs';

const test = base.extend(PlaywrightAiFixture({ cache: true, ...NO_WAITS }));

test.beforeEach(({ page }) => page.goto(process.env.SHOP_URL));

test.describe('the cart', () => {
  test('takes an item', async ({ aiInput, aiAct }) => {
    await aiInput('plum-Tree-42', 'the password field');
    await test.step('fill the cart', () => aiAct('Press the Add to cart button'));
  });

  test('is paid for', async ({ aiTap }, { retry }) => {
    await aiTap('the Pay button');
    expect(retry).toBe(1);
  });
});

test('shows a receipt', ({ aiAssert }) => aiAssert('a receipt is shown'));

test('has a title', ({ page }) => expect(page).toHaveTitle('Shop'));
