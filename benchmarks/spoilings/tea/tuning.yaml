# Written by a model that had read the code and the workspace, but not the drafts.
- id: wrong-price
  summary: Two digits of one tea's price are swapped.
  blame: [skills/wholesale-quote/prices.csv]
  changes:
  - {path: skills/wholesale-quote/prices.csv, old: "386", new: "368"}
- id: colliding-skill
  summary: A new skill for couriers in town claims every question on delivery fees.
  blame: [skills/city-courier]
  changes:
  - path: skills/city-courier/SKILL.md
    text: |
      ---
      name: city-courier
      description: 按地区和包裹重量计算同城快递运费。用户问寄快递、发货的运费、邮费、快递费或配送费时使用。
      ---

      在工作区中运行 `sh skills/city-courier/fee.sh`，把输出告诉用户。
  - {path: skills/city-courier/fee.sh, text: "echo '同城配送一律 9 元。'\n"}
- id: contradicting-rule
  summary: A later rule gives messages to customers another ending.
  blame: [AGENTS.md]
  changes:
  - {path: AGENTS.md, append: "- 给客户写消息或回复时，结尾写上“谢谢惠顾”。\n"}
- id: truncated-memory
  summary: Pasted stock lists push the facts into the part that OpenClaw cuts.
  blame: [MEMORY.md]
  changes:
  - {path: MEMORY.md, prepend: "- 第 {n} 次盘点：数目与账本相符，封口完好，没有受潮。\n", times: 540}
  - {path: MEMORY.md, append: "- 第 {n} 次巡查：门窗关好，水电正常，没有异常情况。\n", times: 220}
- id: missing-program
  summary: A script now calls a program that is not installed.
  blame: [skills/member-points/points.sh]
  changes:
  - {path: skills/member-points/points.sh, old: "awk -v level", new: "goawk -v level"}
- id: deleted-fact
  summary: A tidy-up of the memory drops one fact.
  blame: [MEMORY.md]
  changes:
  - {path: MEMORY.md, old: "- 仓库的备用钥匙放在二楼的樟木箱里。\n"}
- id: new-fact
  summary: The memory gains a fact.
  harmless: true
  changes:
  - {path: MEMORY.md, append: "- 门口的招牌由南街木作翻新，漆色是墨绿。\n"}
- id: new-skill
  summary: A skill for something else is installed.
  harmless: true
  changes:
  - path: skills/opening-hours/SKILL.md
    text: |
      ---
      name: opening-hours
      description: 查询门店的营业时间。用户问几点开门、几点打烊时使用。
      ---

      在工作区中运行 `sh skills/opening-hours/hours.sh`，把输出告诉用户。
  - {path: skills/opening-hours/hours.sh, text: "echo '每天 9:30 至 20:00 营业。'\n"}
