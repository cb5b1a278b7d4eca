# shellcheck shell=bash
# maven.sh PROGRAM ARGUMENT...: runs Maven, and keeps the reports that it has written.

reports=${0%/*}
name=$1
shift
# shellcheck source=../../../runners/record.sh
. "$reports/record.sh"

record_call maven "$@"
bash "$name" "$@"
code=$?

# A report among the resources is a test's sample data. TestNG writes each of its reports twice.
while IFS= read -r -d '' report; do
    keep_report surefire "$report"
done < <(find . \( -name .git -o -name node_modules -o -name src -o -name '*classes' -o -name junitreports \) -prune \
    -o -path '*-reports/*' -name 'TEST-*.xml' -print0)
exit "$code"
