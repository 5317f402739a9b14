import { given, type OpenSchema, quote, RunError } from '@decant/core';
import { didYouMean } from '../nearest.ts';
import { kindOfDimension, OS_TYPES, type OsType } from './os-types.ts';

type FiscalField = OpenSchema['fields'][number];

export interface FiscalModel {
  /** Those with an `osType` have gained a title, a slug, a concept, a type and a format. */
  readonly fields: FiscalField[];
  readonly primaryKey: string[];
  readonly model: { measures: object; dimensions: object };
}

interface Member extends OsType {
  readonly field: FiscalField;
  readonly osType: string;
  readonly concept: string;
  readonly title: string;
  readonly slug: string;
}

const OF_MEASURE = ['currency', 'factor', 'direction', 'phase'];

function mistake({ name }: FiscalField, reason: string, hint?: string): RunError {
  return new RunError('INVALID_OPTION', reason, { field: name, hint });
}

function slugOf(text: string): string | undefined {
  const unaccented = text.normalize('NFKD').replace(/\p{M}/gu, '');
  return unaccented.match(/[a-z\d]+/gi)?.join('_');
}

function memberOf(field: FiscalField, earlier: readonly Member[]): Member {
  const osType = String(field.osType);
  const type = OS_TYPES.get(osType);
  if (!type) throw mistake(field, `There is no osType ${quote(osType)}.`, didYouMean(osType, [...OS_TYPES.keys()]));
  const title = String(field.title ?? field.name);
  const twin = earlier.find((other) => other.title === title || other.field.name === field.name);
  if (twin) throw mistake(field, `It has the same name or title as ${quote(twin.field.name)}.`);
  const stem = slugOf(title) ?? slugOf(osType);
  let slug = `${stem}`;
  for (let count = 2; earlier.some((other) => other.slug === slug); count++) slug = `${stem}_${count}`;
  return { ...type, field, osType, concept: osType.split(':')[0], title, slug };
}

/** How the source spells its values is for the field to say. These only fill the gaps. */
function describe({ field, dataType, title, slug, concept }: Member): FiscalField {
  const marks = dataType === 'number' && !field.decimalChar && field.groupChar !== '.';
  return {
    name: field.name,
    title,
    slug,
    format: dataType === 'date' ? 'fmt:%Y-%m-%d' : 'default',
    ...(marks && { decimalChar: '.', groupChar: ',' }),
    ...(field as object),
    type: dataType,
    conceptType: concept,
  };
}

function counterpart(member: Member, osType: string | undefined, members: readonly Member[]): Member | undefined {
  const found = members.find((other) => other.osType === osType);
  if (found || osType === undefined || member.standsAlone) return found;
  throw mistake(member.field, `Its osType, ${member.osType}, needs a field with the osType ${osType}.`);
}

/** Parents come before their children. */
function identifiersOf(members: readonly Member[]): Member[] {
  const lineOf = (member?: Member): Member[] =>
    member ? [...lineOf(counterpart(member, member.parent, members)), member] : [];
  return [...new Set(members.filter(({ identifies }) => identifies).flatMap(lineOf))];
}

function dimensionOf(concept: string, members: readonly Member[]): object {
  const identifiers = identifiersOf(members);
  const attributes = members.map((member) => [
    member.slug,
    given({
      source: member.field.name,
      title: member.title,
      labelfor: counterpart(member, member.labels, members)?.slug,
      parent: counterpart(member, member.parent, members)?.slug,
    }),
  ]);
  return {
    ...kindOfDimension(concept),
    primaryKey: (identifiers.length > 0 ? identifiers : members).map(({ slug }) => slug),
    attributes: Object.fromEntries(attributes),
  };
}

function measureOf({ field, title }: Member): object {
  return given({ source: field.name, title, ...Object.fromEntries(OF_MEASURE.map((key) => [key, field[key]])) });
}

/** The measures and dimensions of a Fiscal Data Package, from the `osType` of each field that has one. */
export function fiscalModel(fields: readonly FiscalField[]): FiscalModel {
  const members: Member[] = [];
  for (const field of fields) if (field.osType !== undefined) members.push(memberOf(field, members));
  const about = (concept: string): Member[] => members.filter((member) => member.concept === concept);
  const concepts = [...new Set(members.map(({ concept }) => concept))].filter((concept) => concept !== 'value');
  const described = new Map(members.map((member) => [member.field, describe(member)]));
  return {
    fields: fields.map((field) => described.get(field) ?? field),
    primaryKey: identifiersOf(members).map(({ field }) => field.name),
    model: {
      measures: Object.fromEntries(about('value').map((member) => [member.slug, measureOf(member)])),
      dimensions: Object.fromEntries(concepts.map((concept) => [concept, dimensionOf(concept, about(concept))])),
    },
  };
}
