#!/usr/bin/env bash
# An agent that speaks the Agent Client Protocol, asks before each step, and takes its steps from a file.

# Reads a request, and keeps its id.
receive() {
    read -r request
    id=${request#*\"id\":} id=${id%%[,\}]*}
}

send() {
    echo "{\"jsonrpc\":\"2.0\",$1}"
}

# Asks whether it may make the tool call with these fields.
may() {
    ((++calls))
    local options='[{"optionId":"ever","name":"","kind":"allow_always"},{"optionId":"yes","name":"","kind":"allow_once"},{"optionId":"no","name":"","kind":"reject_once"}]'
    update "\"sessionUpdate\":\"tool_call\",\"toolCallId\":\"$calls\",\"title\":\"A step\",$1"
    send "\"id\":$calls,\"method\":\"session/request_permission\",\"params\":{\"sessionId\":\"s\",\"toolCall\":{\"toolCallId\":\"$calls\"},\"options\":$options}"
    read -r answer
    [[ $answer == *'"optionId":"yes"'* ]]
}

update() {
    send "\"method\":\"session/update\",\"params\":{\"sessionId\":\"s\",\"update\":{$1}}"
}

receive
send "\"id\":$id,\"result\":{\"protocolVersion\":1}"
receive
send "\"id\":$id,\"result\":{\"sessionId\":\"s\"}"
receive
ending='"result":{"stopReason":"end_turn"}'
while IFS=$'\t' read -r -u 3 kind what content; do
    case $kind in
    run) may "\"kind\":\"execute\",\"rawInput\":{\"command\":\"$what\"}" && bash -c "$what" >&2 ;;
    write) may "\"kind\":\"edit\",\"locations\":[{\"path\":\"$what\"}]" && mkdir -p "${what%/*}" && printf %b "$content" >"$what" ;;
    say) update "\"sessionUpdate\":\"agent_message_chunk\",\"content\":{\"type\":\"text\",\"text\":\"$what\"}" ;;
    *) ending='"error":{"code":-32603,"message":"scripted failure"}' ;;
    esac
done 3<"$SCRIPTS/first"
send "\"id\":$id,$ending"
read -r request
