package workflow

var PackFile, ReadFile, NameEnd = packFile, readFile, nameEnd
