// The OpenSpending types, which say what a column of a budget or of a list of payments means.

export interface OsType {
  /** In Table Schema's terms. */
  readonly dataType: string;
  /** Its values tell rows apart. */
  readonly identifies?: boolean;
  /** The type of the level above it in a hierarchy. */
  readonly parent?: string;
  /** The type whose values it gives names to. */
  readonly labels?: string;
  /** It may be all that is known of its subject, so it needs no code beside it. */
  readonly standsAlone?: boolean;
}

type Entry = [name: string, type: OsType];

function typed(dataType: string, names: readonly string[], identifies = false): Entry[] {
  return names.map((name) => [name, { dataType, identifies }]);
}

function under(stem: string, names: readonly string[]): string[] {
  return names.map((name) => `${stem}:${name}`);
}

function coded(stem: string, { code = 'code', label = 'label', parent = '' } = {}): Entry[] {
  return [
    [`${stem}:${code}`, { dataType: 'string', identifies: true, parent: parent || undefined }],
    [`${stem}:${label}`, { dataType: 'string', labels: `${stem}:${code}`, standsAlone: label === 'name' }],
    ...typed('string', [`${stem}:description`]),
  ];
}

/** The levels go from the top down. */
function hierarchy(stem: string, levels: readonly string[], label?: string): Entry[] {
  const stems = under(stem, levels);
  return stems.flatMap((level, depth) => coded(level, { label, parent: depth > 0 ? `${stems[depth - 1]}:code` : '' }));
}

function levels(count: number): string[] {
  return Array.from({ length: count }, (_, index) => `level${index + 1}`);
}

const CLASSIFICATIONS = ['administrative', 'economic', 'functional', 'object'].map((kind) => `${kind}-classification`);
const ENTITIES = ['administrator', 'procurer', 'recipient', 'supplier'];
const FISCAL_DATES = ['activity-start', 'activity-end', 'activity-approval', 'first-payment', 'final-payment'];
const TRANSACTION_IDS = [
  'code',
  'purchase-order',
  'invoice-id',
  'tender-id',
  'contract-id',
  'budget-code',
  'court-order',
];
const LEGAL_ENTITY = 'recipient:generic:legal-entity';

export const OS_TYPES: ReadonlyMap<string, OsType> = new Map<string, OsType>([
  ...typed('number', ['value']),
  ...typed('date', ['date:generic', ...under('date:fiscal', FISCAL_DATES)], true),
  ...typed('integer', ['date:fiscal-year'], true),
  ['date:fiscal-month', { dataType: 'integer', identifies: true, parent: 'date:fiscal-year' }],

  ...[...CLASSIFICATIONS, 'fin-source'].flatMap((concept) => [
    ...coded(`${concept}:generic`),
    ...hierarchy(`${concept}:generic`, levels(8)),
  ]),
  ...hierarchy('economic-classification:gfsm', levels(4)),
  ...coded('functional-classification:cofog'),
  ...hierarchy('functional-classification:cofog', ['division', 'group', 'class']),
  ...hierarchy('activity:generic', ['program', 'subprogram', 'project', 'subproject', 'contract']),

  ...ENTITIES.flatMap((concept) => coded(`${concept}:generic`, { code: 'id', label: 'name' })),
  ...['procurer:bank', 'recipient:bank'].flatMap((bank) => [
    ...typed('string', [`${bank}:code`], true),
    ...typed('string', [`${bank}:account`]),
    ...coded(`${bank}:branch`, { label: 'name' }),
  ]),
  ...coded(LEGAL_ENTITY, { parent: 'recipient:generic:id' }),
  ...coded(`${LEGAL_ENTITY}:receiving-project`, { parent: `${LEGAL_ENTITY}:code` }),

  ...under('geo-source', ['generic', 'source', 'target']).flatMap((stem) => [
    ...coded(stem, { label: 'title' }),
    ...typed('string', [`${stem}:codeList`], true),
  ]),
  ...hierarchy('geo-source:target', levels(2), 'title'),
  ...hierarchy('geo-source:address', ['country', 'region', 'county', 'city', 'zip']),

  ...coded('phase', { code: 'id' }),
  ...['value-kind', 'value-currency', 'expenditure-type'].flatMap((stem) => coded(stem)),
  ...typed('string', ['direction', 'budget-line-id', ...under('transaction-id', TRANSACTION_IDS)], true),
  ...typed('string', [
    'activity:generic:subproject:kind',
    'budgetary-transfers',
    'geo-source:address:street-address:description',
    'recipient:generic:url',
    ...under(LEGAL_ENTITY, ['point-of-contact:description', 'receiving-project:status']),
    ...under('transaction-id', ['tender-kind', 'transaction-kind']),
  ]),
  ...['string', 'date', 'time', 'datetime', 'number', 'integer'].flatMap((type) => typed(type, [`unknown:${type}`])),
]);

const DIMENSION_TYPES: Readonly<Record<string, readonly string[]>> = {
  datetime: ['date'],
  entity: ENTITIES,
  classification: CLASSIFICATIONS,
  activity: ['activity'],
  location: ['geo-source'],
  fact: ['budget-line-id', 'transaction-id'],
};

/** What kind of dimension a concept is. A concept is the first segment of a type. */
export function kindOfDimension(concept: string): { dimensionType: string; classificationType?: string } {
  const dimensionType = Object.keys(DIMENSION_TYPES).find((kind) => DIMENSION_TYPES[kind].includes(concept)) ?? 'other';
  return dimensionType === 'classification'
    ? { dimensionType, classificationType: concept.split('-')[0] }
    : { dimensionType };
}
