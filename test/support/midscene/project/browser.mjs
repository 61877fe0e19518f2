export const VIEWPORT = { width: 280, height: 168 };

/** Chromium finds no host but loopback. */
export const LAUNCH = {
  executablePath: process.env.CHROMIUM,
  args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
};

export const NO_WAITS = { waitAfterAction: 0, waitForNetworkIdleTimeout: 0, waitForNavigationTimeout: 0 };
