// Unquoted values, as kubectl reads them. That is YAML 1.1 without its dates and base-60 numbers, and with `0o17`.
// Underscores count for nothing after a number's first character.
import type { ScalarTag } from 'yaml';

function scalar(type: string, test: RegExp, resolve: (text: string) => unknown): ScalarTag {
  return { tag: `tag:yaml.org,2002:${type}`, default: true, test, resolve };
}

function integer(text: string): number {
  const digits = text.replaceAll(/[-+_]/g, '').replace(/^0(?=\d)/, '0o');
  return (text.startsWith('-') ? -1 : 1) * Number(digits);
}

/** A number that is too large for a float stays text. */
function float(text: string): number | string {
  const value = Number(text.replaceAll('_', ''));
  return Number.isFinite(value) ? value : text;
}

/** Applies only where `!!binary` is written. */
const binary: ScalarTag = {
  tag: 'tag:yaml.org,2002:binary',
  resolve: (text) => new TextDecoder().decode(Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0))),
};

export const kubectlScalars: ScalarTag[] = [
  scalar('null', /^(~|null|Null|NULL|)$/, () => null),
  scalar('bool', /^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/, () => true),
  scalar('bool', /^(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/, () => false),
  scalar(
    'int',
    /^([-+]_*)?(0_*[bB]_*[01][01_]*|0_*[oO]_*[0-7][0-7_]*|0[0-7_]*|0_*[xX]_*[\da-fA-F][\da-fA-F_]*|[1-9][\d_]*)$/,
    integer,
  ),
  scalar('float', /^([-+]_*)?(\.\d[\d_]*|\d[\d_]*(\.[\d_]*)?)([eE]_*([-+]_*)?\d[\d_]*)?$/, float),
  scalar('float', /^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/, () => NaN),
  binary,
];
