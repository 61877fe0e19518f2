/** `node checkout.mjs N STRATEGY` goes through the shop N times with one cache. Each time leaves a report. */
import { PlaywrightAgent } from '@midscene/web/playwright';
import { chromium } from 'playwright';
import { LAUNCH, NO_WAITS, VIEWPORT } from './browser.mjs';

const browser = await chromium.launch(LAUNCH);
try {
  for (let left = Number(process.argv[2]); left > 0; left--) {
    const page = await browser.newPage({ viewport: VIEWPORT });
    await page.goto(process.env.SHOP_URL);
    const agent = new PlaywrightAgent(page, {
      groupName: 'Checkout',
      cache: { id: 'checkout', strategy: process.argv[3] },
      ...NO_WAITS,
    });
    await agent.aiInput('the password field', { value: 'plum-Tree-42' });
    await agent.aiTap('the Sign in button');
    await agent.aiAct('Press the Add to cart button');
    await agent.aiAssert('the Pay button is shown');
    await agent.destroy();
    await page.close();
  }
} finally {
  await browser.close();
}
