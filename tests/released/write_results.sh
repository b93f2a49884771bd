#!/bin/sh
# How results/ was written, from the top of a clone, with version 0.1.0 (commit 9e6185d) installed.
# Never run it with a later version: the files stand for those that users have.
set -e
out=tests/released/results
write() {
    name=$1
    shift
    anova-report build examples/birthweight/babies.csv "bwt ~ height + C(smoke)" \
        --where "case <= 600" --period 2026-10 -o "$out/$name.json" "$@"
}
write plain
write weighted --weights age
write robust --robust hc3
write clustered --cluster age
write private --private
write "parity-{group}" --by parity --index "$out/index.json"
anova-report build examples/birthweight/babies.csv "bwt ~ height + C(smoke)" \
    --where "case > 600" --period 2026-11 --compare "$out/plain.json" -o "$out/compared.json"
anova-report audit examples/birthweight/babies.csv "bwt ~ height + weight" -o "$out/audit.json"
