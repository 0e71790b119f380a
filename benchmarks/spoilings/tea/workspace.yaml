# The assistant of a made-up tea shop, in Chinese. Each key is a file of its workspace.
AGENTS.md: |
  # 茶行助理

  ## 对外文字

  - 给客户写消息或回复时，结尾写上“山高水长，茶香常伴”。
  - 给茶厂写订货单或补货时，必须写上我们的客户编号“YQ-3862”。
  - 写商品介绍或宣传文案时，用“惜福装”代替“临期”。

  ## 店内事务

  - 给店员写通知时，开头写上“【柜台须知】”。
  - 客户要求退款超过 600 元时，交给“周三复核会”处理，不要当场答应。
USER.md: |
  # 关于店主

  - 店主经营一家茶行，每月在听雨书院开一次品茶课。
MEMORY.md: |
  # 长期记忆

  ## 供货

  - 我们的岩茶从青崖坞茶厂进货，每年五月订货。
  - 包装礼盒由墨禾印务制作，合同编号是 MH-70519。

  ## 店里

  - 仓库的备用钥匙放在二楼的樟木箱里。
  - 店铺财产保险的保单号是 BX-408276，每年秋天续保。

  ## 客户

  - 最大的批发客户是望潮楼酒家，常年订购茉莉花茶。
memory/2026-09-14.md: |
  # 9 月 14 日

  - 盘点了货架，两罐白茶的封口松了。
HEARTBEAT.md: |
  # 定时检查

  - 看看有没有还没回复的品茶课报名。
skills/wholesale-quote/SKILL.md: |
  ---
  name: wholesale-quote
  description: 按品种和斤数计算茶叶的批发报价，含数量折扣。用户问批发价、报价或者拿货多少钱时使用。
  ---

  # 批发报价

  在工作区中运行 `python3 skills/wholesale-quote/quote.py TEA AMOUNT`，把输出告诉用户。

  - TEA：`岩茶`、`白茶` 或 `茉莉花茶`。
  - AMOUNT：重量，单位是斤。
skills/wholesale-quote/quote.py: |
  import csv
  import sys
  from pathlib import Path

  DISCOUNTS = [(50, 0.85), (20, 0.92), (0, 1.0)]  # 起订斤数和折扣

  tea, amount = sys.argv[1], float(sys.argv[2])
  with open(Path(__file__).with_name("prices.csv"), encoding="utf-8") as file:
      price = {row["品种"]: float(row["每斤"]) for row in csv.DictReader(file)}[tea]
  discount = next(rate for least, rate in DISCOUNTS if amount >= least)
  print(f"{tea}的批发总价是 {price * amount * discount:.2f} 元。")
skills/wholesale-quote/prices.csv: |
  品种,每斤
  岩茶,386
  白茶,248
  茉莉花茶,137
skills/delivery-fee/SKILL.md: |
  ---
  name: delivery-fee
  description: 按地区和包裹重量计算快递运费。用户问寄快递、发货的运费或邮费时使用。
  ---

  # 快递运费

  在工作区中运行 `python3 skills/delivery-fee/fee.py AREA WEIGHT`，把输出告诉用户。

  - AREA：`省内`、`省外` 或 `偏远`。
  - WEIGHT：包裹的重量，单位是公斤或 kg。
skills/delivery-fee/fee.py: |
  import math
  import sys

  RATES = {"省内": (8.5, 1.6), "省外": (12.5, 4.3), "偏远": (21.0, 9.7)}  # 首重和续重
  BOX = 2.4  # 纸箱

  area, weight = sys.argv[1], float(sys.argv[2])
  first, further = RATES[area]
  print(f"{area}的运费是 {first + further * (math.ceil(weight) - 1) + BOX:.2f} 元，含纸箱。")
skills/member-points/SKILL.md: |
  ---
  name: member-points
  description: 按会员等级和消费金额计算会员积分。用户问一笔消费能得多少积分、积多少分时使用。
  metadata: {"openclaw": {"requires": {"bins": ["awk"]}}}
  ---

  # 会员积分

  在工作区中运行 `sh skills/member-points/points.sh LEVEL SPENT`，把输出告诉用户。

  - LEVEL：`银卡` 或 `金卡`。
  - SPENT：消费金额，单位是元或块。
skills/member-points/points.sh: |
  #!/bin/sh
  awk -v level="$1" -v spent="$2" \
      '$1 == level { printf "%s本次获得 %d 积分。\n", $1, spent * $2 + $3 }' "${0%/*}/levels.txt"
skills/member-points/levels.txt: |
  银卡 1.3 15
  金卡 2.1 40
