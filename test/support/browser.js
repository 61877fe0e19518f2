import { chromium } from 'playwright-core';
import { program } from './programs.js';

const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 360, height: 740 };

export function launchOptions() {
  return {
    executablePath: program('chromium'),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
    ],
  };
}

/** Real Chromium, headless. Close it when done. */
export function startBrowser() {
  return chromium.launch(launchOptions());
}

/**
 * A tab that reaches loopback only. `complaints` gathers what should never happen: a request to another host,
 * an error in the console (as for a breach of the content security policy), or a dialog.
 */
export async function openTab(browser, options = {}) {
  const page = await browser.newPage({ viewport: DESKTOP, ...options });
  const complaints = [];
  await page.route(
    (url) => url.hostname !== '127.0.0.1',
    (route) => {
      complaints.push(`request to ${route.request().url()}`);
      return route.abort();
    },
  );
  page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
  page.on('dialog', (dialog) => {
    complaints.push(`dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  return { page, complaints };
}
