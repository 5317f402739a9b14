import { BlockList, isIP } from 'node:net';
import { quote, RunError } from '@decant/core';

const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

/** Such a list also matches an IPv4 address in its mapped form, `::ffff:a.b.c.d`. */
function listOf(ranges: readonly string[]): BlockList {
  const list = new BlockList();
  for (const range of ranges) {
    const [, address = '', bits] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
    const mostBits = isIP(address) === 6 ? 128 : 32;
    if (!isIP(address) || Number(bits) > mostBits) {
      throw new RunError('INVALID_OPTION', `${quote(range)} is not an IP address or a range of them.`, {
        hint: 'Examples are 10.0.0.5, 10.0.0.0/8 and fd00::/8.',
      });
    }
    list.addSubnet(address, Number(bits ?? mostBits), familyOf(address));
  }
  return list;
}

const SPECIAL_IPV4 = [
  '0.0.0.0/8', // this host
  '10.0.0.0/8',
  '100.64.0.0/10', // carriers' and clouds' own networks
  '127.0.0.0/8',
  '168.63.129.16/32', // Azure's host services
  '169.254.0.0/16', // link-local, with most clouds' metadata
  '172.16.0.0/12',
  '192.0.0.0/24', // protocol assignments
  '192.0.2.0/24', // documentation
  '192.88.99.0/24', // 6to4 relays
  '192.168.0.0/16',
  '198.18.0.0/15', // benchmarks
  '198.51.100.0/24', // documentation
  '203.0.113.0/24', // documentation
  '224.0.0.0/3', // multicast, reserved and broadcast
];

const SPECIAL_IPV6 = [
  '2001::/23', // protocol assignments, with Teredo
  '2001:db8::/32', // documentation
  '2002::/16', // 6to4
  '3fff::/20', // documentation
];

/** An IPv4 range as a NAT64 gateway offers it. */
function translated(range: string): string {
  const [address, bits] = range.split('/');
  return `64:ff9b::${address}/${96 + Number(bits)}`;
}

/** Loopback, unique local, link-local and multicast IPv6 all lie outside these. */
const ROUTABLE = listOf(['0.0.0.0/0', '2000::/3', translated('0.0.0.0/0')]);
const SPECIAL = listOf([...SPECIAL_IPV4, ...SPECIAL_IPV4.map(translated), ...SPECIAL_IPV6]);

/** Passes public IP addresses, and those in the allowed ranges. It looks nothing up. */
export function addressFilter(allowedRanges: readonly string[]): (address: string) => boolean {
  const allowed = listOf(allowedRanges);
  return (address) => {
    const isIn = (list: BlockList): boolean => list.check(address, familyOf(address));
    return isIn(allowed) || (isIn(ROUTABLE) && !isIn(SPECIAL));
  };
}
