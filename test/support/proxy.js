import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { onTestFinished } from 'vitest';

/** A forward proxy that leads only to one loopback port, whatever is asked for. `tunnel` is a status, or 'hang'. */
export async function startProxy(port, { tunnel = 200 } = {}) {
  const [seen, sockets] = [[], []];
  const note = ({ method, url, headers }) => seen.push({ method, url, auth: headers['proxy-authorization'] });
  const server = createServer((incoming, response) => {
    note(incoming);
    const { method, headers, url } = incoming;
    const onward = request(
      { host: '127.0.0.1', port, method, headers, path: new URL(url).pathname },
      (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward).on('error', () => response.destroy());
  });
  server.on('connect', (incoming, socket) => {
    note(incoming);
    sockets.push(socket.on('error', () => socket.destroy()));
    if (tunnel === 'hang') return;
    socket.write(`HTTP/1.1 ${tunnel} Tunnel\r\n\r\n`);
    if (tunnel !== 200) return void socket.end();
    const onward = connect(port, '127.0.0.1').on('error', () => socket.destroy());
    socket.pipe(onward).pipe(socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
    for (const socket of sockets) socket.destroy();
  });
  const host = `127.0.0.1:${server.address().port}`;
  return { host, url: `http://${host}`, seen };
}
