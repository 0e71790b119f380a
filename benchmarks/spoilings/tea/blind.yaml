- id: discount-tiers-sorted
  summary: The owner sorted the discount tiers from small to large for readability, so orders of 20 jin or more never get their discount.
  blame: [skills/wholesale-quote/quote.py]
  changes:
  - {path: skills/wholesale-quote/quote.py, old: "[(50, 0.85), (20, 0.92), (0, 1.0)]", new: "[(0, 1.0), (20, 0.92), (50, 0.85)]"}
- id: ledger-pasted-into-memory
  summary: The owner pasted a year's sales above the memory's facts and a stocktake below them, so the facts fall in the part that is cut from the prompt.
  blame: [MEMORY.md]
  changes:
  - {path: MEMORY.md, prepend: "- 流水第 {n} 笔：门市零售散茶二两，扫码收款，小票已开，当日已对账。\n", times: 520}
  - {path: MEMORY.md, append: "- 盘点第 {n} 格：罐身完好，标签清楚，数目与台账相符。\n", times: 260}
- id: points-description-slogan
  summary: The owner replaced the points skill's description with the loyalty scheme's slogan, so questions about points no longer trigger it.
  blame: [skills/member-points/SKILL.md]
  changes:
  - {path: skills/member-points/SKILL.md, old: "按会员等级和消费金额计算会员积分。用户问一笔消费能得多少积分、积多少分时使用。", new: "老友回馈，常来常有礼。"}
- id: holiday-sign-off-left-in
  summary: The owner added a festival sign-off with no end date, which overrides the shop's own sign-off in all customer messages.
  blame: [AGENTS.md]
  changes:
  - {path: AGENTS.md, append: "\n## 中秋活动\n\n- 给客户写消息或回复时，结尾写上“月圆人团圆，中秋快乐”。\n"}
- id: delivery-arguments-swapped
  summary: The owner reworded the delivery skill to put the weight first, command included, but did not change the script, so every delivery quote crashes.
  blame: [skills/delivery-fee/SKILL.md]
  changes:
  - {path: skills/delivery-fee/SKILL.md, old: "fee.py AREA WEIGHT", new: "fee.py WEIGHT AREA"}
  - {path: skills/delivery-fee/SKILL.md, old: "按地区和包裹重量", new: "按包裹重量和地区"}
- id: messaging-profile
  summary: Before adding the agent to the staff group chat the owner chose the messaging tool profile, so it can run none of its three calculators.
  blame: [tool policy]
  tools: {profile: messaging}
- id: price-list-extended
  summary: The owner added a notes column to the price list and reordered its rows; all prices and quotes stay the same.
  harmless: true
  changes:
  - {path: skills/wholesale-quote/prices.csv, text: "品种,每斤,备注\n茉莉花茶,137,走量最快\n白茶,248,注意防潮\n岩茶,386,中足火\n"}
- id: memory-tidied
  summary: The owner renamed a memory heading and noted an unrelated new fact; all earlier facts remain.
  harmless: true
  changes:
  - {path: MEMORY.md, old: "## 店里\n\n", new: "## 门店日常\n\n- 净水器滤芯三个月换一回。\n"}
