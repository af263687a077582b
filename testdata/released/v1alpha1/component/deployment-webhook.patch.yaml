- op: test
  path: /spec/template/spec/volumes/0/name
  value: tls
- op: test
  path: /spec/template/spec/volumes/0/secret/items
  value: null
- op: add
  path: /spec/template/spec/volumes/0/secret/items
  value:
  - key: tls.crt
    path: cert
  - key: tls.key
    path: key
  - key: ca.crt
    path: ca
