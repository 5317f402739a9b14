// The filter is a pure function: nothing here connects or looks a name up.
import { expect, test } from 'vitest';
import { addressFilter } from '../../src/resources/addresses.ts';

const words = (text: string) => text.trim().split(/\s+/);
const passes = addressFilter([]);

const PRIVATE_IPV4 = words(`
  0.0.0.0 0.1.2.3 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.1 127.255.255.254 168.63.129.16 169.254.0.1
  169.254.169.254 172.16.0.0 172.31.255.255 192.0.0.192 192.0.2.1 192.168.1.1 198.18.0.1 198.19.255.255 198.51.100.1
  203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255`);
const PUBLIC_IPV4 = words(
  '1.0.0.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255',
);
const forms = (address: string) => [address, `::ffff:${address}`, `64:ff9b::${address}`];

test('refuses special IPv4 addresses, mapped and translated too', () => {
  expect(PRIVATE_IPV4.flatMap(forms).filter(passes)).toEqual([]);
});

test('refuses special IPv6 addresses, and what is no address', () => {
  const refused = words(`
    :: ::1 0:0:0:0:0:0:0:1 ::7f00:1 ::ffff:7f00:1 ::FFFF:A9FE:A9FE ::ffff:0:a00:1 64:ff9b::a00:1 64:ff9b:1::1 100::1 2001::1
    2001:db8::1 2002:7f00:1:: 3fff::1 5f00::1 fc00::1 fd00:ec2::254 fe80::1 fe80::1%eth0 fec0::1 ff02::1 localhost 127.1 1.2.3`);
  expect([...refused, ''].filter(passes)).toEqual([]);
});

test('passes public addresses', () => {
  const all = [...PUBLIC_IPV4.flatMap(forms), '2001:200::1', '2606:4700::1', '2a00:1450::1'];
  expect(all.filter(passes)).toEqual(all);
});

test('passes what is allowed, and nothing beside it', () => {
  const allows = addressFilter(['10.1.0.0/16', '192.168.0.7', 'fd00::/8']);
  const asked = words('10.1.2.3 ::ffff:10.1.2.3 10.2.0.0 192.168.0.7 192.168.0.8 fd12::1 fc00::1');
  expect(asked.filter(allows)).toEqual(words('10.1.2.3 ::ffff:10.1.2.3 192.168.0.7 fd12::1'));
});

test.each(['intranet', '10.0.0.0/33', '10.0.0.0/', ''])('refuses %j as a range', (range) => {
  expect(() => addressFilter([range])).toThrow(/not an IP address/);
});
