version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - misspell # with no locale, it takes UK and US spelling alike
    - modernize
    - nilerr
    - revive
    - testifylint
    - unconvert
    - unparam
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
        - name: context-keys-type
        - name: dot-imports
          arguments: [{ allowedPackages: [github.com/benchledger/benchledger/testdata/ledgertest] }]
        - name: error-naming
        - name: error-return
        - name: error-strings
        - name: errorf
        - name: exported
          arguments: [disableStutteringCheck]
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: time-naming
        - name: unexported-return
        - name: unreachable-code
        - name: var-declaration
    testifylint:
      disable:
        - float-compare # many tests mean exact equality
        - require-error # a table of errors should report every row
  exclusions:
    rules:
      - path: ledgertest/ # its names are exported only so that tests can share them
        text: "^exported: "

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/benchledger/benchledger

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
