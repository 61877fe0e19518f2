/** Ends the process before it connects to anything but loopback. */
import { Socket } from 'node:net';

const { connect } = Socket.prototype;
Socket.prototype.connect = function (...args) {
  const [target, second] = args.flat();
  const host = typeof target === 'object' ? target.host : second;
  if (typeof host === 'string' && host !== '127.0.0.1') {
    console.error(`Refused a connection to ${host}`);
    process.exit(70);
  }
  return connect.apply(this, args);
};
