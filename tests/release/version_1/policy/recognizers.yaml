recognizers:
  - name: Lockers
    supported_language: en
    supported_entity: LOCKER
    patterns: [{name: locker, regex: 'L\d{2}', score: 0.9}]
