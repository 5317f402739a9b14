primaryKey: id
checks:
  - { field: ordered_on, type: date, required: true }
  - { field: country, pattern: "[A-Z]{2}" }
  - { field: quantity, type: integer, minimum: 1 }
  - { field: price, exclusiveMinimum: 0 }
  - { field: note, maxNullRatio: 0.8, severity: warning }
  - rowCount: { min: 5 }
