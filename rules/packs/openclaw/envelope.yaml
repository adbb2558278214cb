# The fork's error card. It is reply text, so it reaches a log only in quotes, often escaped and cut off.
pack: openclaw
program: openclaw

shared:
  - &envelope
    contains: ERR_ENV
    in_quotes: true
    pattern: 'ERR_ENV[_*]{0,2}:\{'

rules:
  - id: error-envelope
    title: ["The user was shown an error: {headline}", "The user was shown an error card"]
    never_root: true
    extract:
      - 'ERR_ENV.*?"id\\*":\\*"(?P<envelope>err_\w+)'
      - 'ERR_ENV.*?"fatal\\*":(?P<fatal>true|false)'
      - 'ERR_ENV.*?"category\\*":\\*"(?P<wire>\w+)\\*"'
      - 'ERR_ENV.*?"headline\\*":\\*"(?P<headline>[^"\\]+)'
      - 'ERR_ENV.*?"icon\\*":\\*"(?P<icon>[^"\\]+)'
    # The runbook's 13 categories are not the values on the wire. Three are told apart by icon, or by headline where
    # the text is cut before the icon.
    match:
      - {<<: *envelope, category: subscription, where: "wire = 'billing' AND (icon = '💳' OR headline LIKE '%subscription usage%')"}
      - {<<: *envelope, category: billing, where: "wire = 'billing'"}
      - {<<: *envelope, category: auth, where: "wire = 'auth'"}
      - {<<: *envelope, category: rate_limit, where: "wire = 'rate_limit'"}
      - {<<: *envelope, category: overload, where: "wire = 'overload'"}
      - {<<: *envelope, category: network, where: "wire = 'network'"}
      - {<<: *envelope, category: timeout, where: "wire = 'timeout'"}
      - {<<: *envelope, category: reply_run_already_active, where: "wire = 'busy' AND (icon = '⏳' OR headline LIKE '%Another reply%')"}
      - {<<: *envelope, category: lane_busy, where: "wire = 'busy'"}
      - {<<: *envelope, category: incomplete_turn, where: "wire = 'provider_error' AND (icon = '🫥' OR headline LIKE '%Turn ended without%')"}
      - {<<: *envelope, category: tool_error, where: "wire = 'tool'"}
      - {<<: *envelope, category: compaction_error, where: "wire = 'compaction'"}
      - {<<: *envelope, category: generic, where: wire IS NOT NULL}
      - *envelope
      - contains: verdict=error-envelope
    key: [{same: envelope}, {same: turn}]
    signature: [wire]
    recovered_by: [{mark: turn-succeeded, by: session}]
    cause: A turn failed, and the fork sent an error card in place of a reply. The failure itself is in the lines before.
    symptom: A red or orange error card in the web UI, or raw JSON in a chat.
    resolution: Mend the failure that the card names. A fatal card does not clear until someone acts.
    probes: ["grep -rl __ERR_ENV__ ~/.openclaw/agents/main/sessions"]
    examples:
      fires:
        - log: '__ERR_ENV__:{"kind":"error","id":"err_mqf3a1zk_7hd20x","fatal":true,"category":"billing","icon":"💳"}'
          expect: {category: subscription}
        - log: '__ERR_ENV__:{"kind":"error","id":"err_mqf3a1zk_7hd20x","fatal":true,"category":"billing","icon":"💸"}'
          expect: {category: billing}
        - log: '__ERR_ENV__:{"kind":"error","id":"err_mqf3a1zk_7hd20x","fatal":true,"category":"auth","icon":"🔐"}'
          expect: {category: auth}
        - log: '__ERR_ENV__:{"kind":"error","id":"err_mqf3a1zk_7hd20x","fatal":false,"category":"rate_limit","icon":"🚦"}'
          expect: {category: rate_limit}
        - log: '__ERR_ENV__:{"kind":"error","id":"err_mqf3a1zk_7hd20x","fatal":false,"category":"overload","icon":"🌊"}'
          expect: {category: overload}
        - log: '__ERR_ENV__:{"kind":"error","id":"err_mqf3a1zk_7hd20x","fatal":false,"category":"network","icon":"📡"}'
          expect: {category: network}
        - log: '__ERR_ENV__:{"kind":"error","id":"err_mqf3a1zk_7hd20x","fatal":false,"category":"timeout","icon":"⏱️"}'
          expect: {category: timeout}
        - log: '__ERR_ENV__:{"kind":"error","id":"err_mqf3a1zk_7hd20x","fatal":false,"category":"busy","icon":"⏳"}'
          expect: {category: reply_run_already_active}
        - log: '__ERR_ENV__:{"kind":"error","id":"err_mqf3a1zk_7hd20x","fatal":false,"category":"busy","icon":"🔄"}'
          expect: {category: lane_busy}
        - log: '__ERR_ENV__:{"kind":"error","id":"err_mqf3a1zk_7hd20x","fatal":true,"category":"provider_error","icon":"🫥"}'
          expect: {category: incomplete_turn}
        - log: '__ERR_ENV__:{"kind":"error","id":"err_mqf3a1zk_7hd20x","fatal":false,"category":"tool","icon":"🔧"}'
          expect: {category: tool_error}
        - log: '__ERR_ENV__:{"kind":"error","id":"err_mqf3a1zk_7hd20x","fatal":false,"category":"compaction","icon":"🧹"}'
          expect: {category: compaction_error}
        - log: '__ERR_ENV__:{"kind":"error","id":"err_mqf3a1zk_7hd20x","fatal":true,"category":"generic","headline":"Something went wrong"'
          expect: {category: generic, title: "The user was shown an error: Something went wrong"}
        - '[DELIVERY-DICHOTOMY] deliverWebReply: chunk 1/1 preview="🤖 *ERR_ENV*:{\"kind\":\"error\",\"id\":\"err_mqf3a1zk_7hd20x\",\"fat"'
        - "[tinkerclaw-tinker-bridge] [tail-recover] verdict=error-envelope streamed=0 result=412 append=0 sessionKey=tinker-sp-1d53de97"
      quiet:
        - '[DELIVERY-DICHOTOMY] deliverWebReply: chunk 1/1 preview="🤖 The *ERR_ENV* marker is how error cards reach the UI."'
