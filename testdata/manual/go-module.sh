# Stands for the reader's own Go module. One iteration a sample keeps the test short.
cp "$TESTDATA"/demo/module/* .
git init -q -b main && git add . && git commit -q -m "Add the module"
export GOFLAGS=-benchtime=1x
