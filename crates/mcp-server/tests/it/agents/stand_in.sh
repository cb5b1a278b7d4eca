#!/bin/bash
# shellcheck disable=SC1090
# Stands in for Claude Code: it takes the steps in $SCRIPTS, asks the hook about each, and reports as that does.
arguments=" $* "
option() { [[ $arguments =~ \ $1\ ([^ ]+) ]] && echo "${BASH_REMATCH[1]}"; }
[[ $(<"$(option --settings)") =~ \"command\":\"([^\"]+)\" ]] && hook=${BASH_REMATCH[1]}
script=$SCRIPTS/first
[[ $(cat) == *"# Repair"* ]] && script=$SCRIPTS/repair
turns=0

end() {
  echo '{"type":"result","num_turns":'$turns',"total_cost_usd":0.25,"usage":{"input_tokens":100,"output_tokens":20},'"$1}"
  exit
}
may() { sh -c "$hook" <<<'{"cwd":"'"$PWD"'","tool_name":"'"$1"'","tool_input":{"'"$2"'":"'"$3"'"}}' | grep -q '"allow"'; }

while IFS=$'\t' read -r step first second; do
  ((++turns > $(option --max-turns))) && end '"subtype":"error_max_turns","is_error":true'
  case $step in
    run) may Bash command "$first" && (source "$CLAUDE_ENV_FILE" && bash -c "$first" >&2 </dev/null) ;;
    write) may Write file_path "$first" && mkdir -p "$(dirname "$first")" && printf '%b' "$second" >"$first" ;;
    say) end '"subtype":"success","result":"'"${first//\\/\\\\}"'"' ;;
    fail) end '"subtype":"success","is_error":true,"result":"API Error: '"$first"' scripted failure"' ;;
  esac
done <"$script"
end '"subtype":"success","result":"Done."'
