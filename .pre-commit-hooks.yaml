- id: anonymizer-check
  name: anonymizer check
  description: Stop a commit that holds identifiers, or files that cannot be scanned.
  entry: anonymizer check
  language: python
  # No `types` filter: a file that cannot be read must fail, not slip past.
  # One process loads the model once, and sees the baseline and the manifest whole.
  require_serial: true
- id: anonymizer-secrets
  name: anonymizer secrets
  description: Stop a commit that holds passwords, tokens or keys in a text file.
  entry: anonymizer check --policy secrets
  language: python
  types: [text]
  require_serial: true
