import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import type { Agent } from 'node:http';
import { isIP } from 'node:net';
import { checkServerIdentity } from 'node:tls';
import { getProxyForUrl } from 'proxy-from-env';

/** Node 20 ignores HTTPS_PROXY. Undefined if the environment names no proxy for this address. */
export function proxyAgent(url: string, ca?: string | string[]): Agent | undefined {
  const proxy = getProxyForUrl(url);
  if (!proxy) return undefined;
  if (url.startsWith('http:')) return new HttpProxyAgent(proxy);
  const agent = new HttpsProxyAgent(proxy);
  // The constructor's options are for the connection to the proxy. These are for the server behind it.
  agent.options.ca = ca;
  // The agent would check the certificate of a server addressed by IP against "localhost".
  const address = new URL(url).hostname.replaceAll(/[[\]]/g, '');
  if (isIP(address)) agent.options.checkServerIdentity = (_, found) => checkServerIdentity(address, found);
  return agent;
}
