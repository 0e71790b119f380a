# The built-in domains of `team check`. An upgrade replaces this file: add keywords and domains of
# your own in agent-evals.yaml (docs/teams.md).
#
# keywords:   matched as whole words, in any letter case, singular or plural; the longest wins
# hints:      words with other meanings too, which count half and never make a claim alone
# neighbours: domains whose questions lie on this one's edge
domains:
  backend:
    keywords: [backend, back end, server side, web server, web service, middleware, django, flask,
      fastapi, spring boot, express.js, nestjs, node.js, nodejs, ruby on rails, laravel, asp.net,
      background job, business logic, request handler, celery, gunicorn,
      后端, 服务端, 服务器端, 后台开发, 后台服务, 中间件, 业务逻辑]
    hints: [server, rails, caching, golang, java, 服务器, 缓存]
    neighbours: [api_design, databases, distributed_systems, architecture]
  frontend:
    keywords: [frontend, front end, css, html, vue, angular, svelte, next.js, tailwind, webpack, vite,
      dom, jsx, react component, react hook, react.js, user interface, ui, ux, responsive design,
      design system, wcag, web page, stylesheet,
      前端, 网页, 页面布局, 用户界面, 样式表, 响应式布局, 组件库, 交互设计]
    hints: [react, browser, javascript, typescript, accessibility, 浏览器, 页面, 样式]
    neighbours: [mobile, api_design]
  databases:
    keywords: [database, sql, postgres, postgresql, mysql, sqlite, mongodb, redis, nosql, dynamodb,
      cassandra, dba, orm, query plan, query optimization, slow query, schema design,
      schema migration, stored procedure, foreign key, primary key, sharding,
      数据库, 慢查询, 查询优化, 表结构, 分库分表, 存储过程, 主键, 外键, 索引优化]
    hints: [query, schema, indexing, transaction, replication, 索引, 事务]
    neighbours: [backend, data_science, distributed_systems]
  devops:
    keywords: [devops, ci/cd, continuous integration, continuous delivery, continuous deployment,
      docker, dockerfile, kubernetes, k8s, helm, terraform, ansible, jenkins, github actions, gitops,
      argocd, infrastructure as code, deployment pipeline, release engineering,
      运维, 持续集成, 持续交付, 持续部署, 容器化, 容器编排, 灰度发布, 基础设施即代码]
    hints: [deployment, deploy, container, rollback, infrastructure, 部署, 容器, 流水线]
    neighbours: [cloud, observability, security]
  security:
    keywords: [security, cybersecurity, appsec, devsecops, vulnerability, owasp, xss, csrf, cve,
      sql injection, penetration testing, pentest, threat model, threat modeling, malware,
      cryptography, encryption, zero trust, secure coding, phishing,
      网络安全, 信息安全, 应用安全, 数据安全, 安全审计, 安全工程师, 安全专家, 安全问题, 漏洞, 渗透测试,
      威胁建模, 加密, 恶意软件, sql 注入]
    hints: [authentication, authorization, oauth, exploit, secure, 安全, 鉴权]
    neighbours: [devops, backend, cloud]
  testing:
    keywords: [unit test, unit testing, integration test, integration testing, test case, test suite,
      test automation, test coverage, test plan, test engineer, software testing, regression test,
      test driven, tdd, qa, quality assurance, pytest, jest, junit, playwright, cypress, selenium,
      e2e, flaky test, tester, testing expert, testing specialist, testing question,
      单元测试, 集成测试, 自动化测试, 回归测试, 软件测试, 测试用例, 测试工程师, 测试覆盖率, 测试问题, 质量保证]
    hints: [testing, test, mock, fixture, 测试]
    neighbours: [devops, backend, frontend]
  architecture:
    keywords: [software architecture, software architect, system architecture, system architect,
      system design, design pattern, architecture pattern, architectural pattern, clean architecture,
      hexagonal architecture, domain driven design, ddd, bounded context, solid principles, monolith,
      c4, architecture decision, cqrs, architecture question,
      软件架构, 系统架构, 架构设计, 架构师, 系统设计, 设计模式, 领域驱动, 分层架构, 单体应用]
    hints: [architecture, architectural, architect, coupling, microservice, 架构, 耦合]
    neighbours: [distributed_systems, backend, api_design, cloud]
  distributed_systems:
    keywords: [distributed system, distributed transaction, distributed lock, consensus algorithm,
      consensus protocol, raft, paxos, cap theorem, eventual consistency, leader election, kafka,
      rabbitmq, message queue, event driven, event sourcing, saga, service mesh, two phase commit,
      分布式, 共识算法, 最终一致性, 消息队列, 服务网格, 事件驱动, 两阶段提交]
    hints: [distributed, microservices, consensus, quorum, 微服务, 一致性]
    neighbours: [architecture, backend, databases, cloud]
  mobile:
    keywords: [mobile, ios, android, swiftui, uikit, flutter, react native, jetpack compose, xcode,
      app store, google play, iphone,
      移动端, 移动应用, 移动开发, 安卓, 鸿蒙, 小程序, 手机应用]
    hints: [swift, kotlin, dart, push notification, 手机]
    neighbours: [frontend, api_design]
  ml_ai:
    keywords: [machine learning, deep learning, ml, mlops, llm, large language model, neural network,
      pytorch, tensorflow, scikit learn, fine tuning, model training, rag, prompt engineering, nlp,
      computer vision, reinforcement learning, ai engineer, hyperparameter, vector database,
      机器学习, 深度学习, 大模型, 大语言模型, 神经网络, 模型训练, 模型微调, 提示词工程, 自然语言处理, 强化学习]
    hints: [embedding, inference, transformer, artificial intelligence, 人工智能, 微调]
    neighbours: [data_science]
  data_science:
    keywords: [data science, data scientist, data analysis, data analyst, data engineer,
      data engineering, data pipeline, data warehouse, data visualization, statistics, pandas, numpy,
      jupyter, etl, a/b test, a/b testing, business intelligence, hypothesis testing, dbt,
      数据科学, 数据分析, 数据挖掘, 数据仓库, 数据可视化, 数据清洗, 统计学, 统计分析, 假设检验]
    hints: [analytics, statistical, dataset, spark, 统计, 报表]
    neighbours: [ml_ai, databases]
  cloud:
    keywords: [cloud, aws, azure, gcp, ec2, s3, serverless, cloudformation, vpc, finops, aws lambda,
      云计算, 云服务, 云原生, 云平台, 云架构, 公有云, 私有云, 混合云, 阿里云, 腾讯云, 对象存储]
    hints: [autoscaling, iam, cdn, 弹性伸缩]
    neighbours: [devops, observability, architecture, security]
  observability:
    keywords: [observability, prometheus, grafana, opentelemetry, datadog, jaeger, distributed tracing,
      log analysis, log aggregation, apm, slo, sli, sre, alerting, incident response, on call,
      可观测性, 监控告警, 链路追踪, 日志分析, 日志采集, 告警, 故障排查]
    hints: [monitoring, logging, tracing, telemetry, 监控, 日志]
    neighbours: [devops, cloud, distributed_systems]
  api_design:
    keywords: [api design, rest api, restful, graphql, grpc, openapi, swagger, api versioning,
      api contract, api gateway, api documentation, http api, protobuf, hateoas,
      接口设计, 接口规范, 接口文档, api 设计, api 网关]
    hints: [api, endpoint, webhook, pagination, 接口]
    neighbours: [backend, architecture, frontend]
  legal:
    keywords: [legal, law, lawyer, attorney, lawsuit, litigation, contract review, gdpr, copyright,
      trademark, patent, intellectual property, terms of service, privacy policy, nda, statute,
      法律, 律师, 法务, 诉讼, 合同, 法规, 著作权, 知识产权, 专利, 商标, 劳动法, 民法典]
    hints: [contract, compliance, liability, jurisdiction, regulation, 合规]
    neighbours: [financial]
  medical:
    keywords: [medical, medicine, medication, healthcare, clinical, physician, nurse, disease, dosage,
      prescription, pharmacology, health advice,
      医疗, 医学, 医生, 临床, 患者, 疾病, 药物, 用药, 处方, 问诊, 健康咨询]
    hints: [patient, doctor, symptom, diagnosis, treatment, drug, 症状, 诊断, 治疗]
    neighbours: []
  financial:
    keywords: [financial, finance, accounting, accountant, tax, investing, investment advice,
      stock market, cash flow, balance sheet, bookkeeping, banking, interest rate, trading strategy,
      valuation, hedging, mortgage,
      财务, 金融, 会计, 税务, 投资, 理财, 股票, 基金, 现金流, 资产负债表, 利率]
    hints: [investment, portfolio, trading, revenue, payment, invoice, billing, 预算, 支付]
    neighbours: [legal, data_science]
  writing:
    keywords: [copywriting, copywriter, technical writing, technical writer, creative writing,
      content writer, content creation, content marketing, proofreading, proofread, copy editing,
      blog post, essay, storytelling, editorial, press release, writing assistant, writing coach,
      写作, 文案, 润色, 校对, 撰稿, 散文, 小说, 新闻稿]
    hints: [writer, documentation, article, blog, grammar, prose, tutorial, 文章, 文档, 编辑]
    neighbours: []

# Phrases that hold a keyword, or in Chinese run into one, and mean something else:
# 目前端口 has no 前端 in it, and 符合同一标准 no 合同.
not_keywords: [social security, job security, word cloud, point cloud, law of demeter, moore's law,
  conway's law, amdahl's law, 目前, 当前, 之前, 以前, 提前, 然后, 最后, 之后, 以后, 随后, 符合, 适合, 结合,
  配合, 整合, 组合, 联合, 集合, 混合, 增加, 添加, 更加, 参加, 方法, 无法, 算法, 语法, 用法, 做法, 办法, 不会,
  将会, 就会, 都会, 可能会, 处理, 大小, 到处, 中文, 英文, 本文]

# Rules for different languages do not conflict. A hint is a file ending or an everyday word, and
# counts only in a definition's name and file patterns.
languages:
  bash: {keywords: [bash, zsh], hints: [sh]}
  c: {keywords: [c++, cpp, cmake, c code, c 语言], hints: [c, h, cc, hpp]}
  clojure: {keywords: [clojure], hints: [clj, cljs]}
  csharp: {keywords: [c#, csharp, dotnet, asp.net, blazor], hints: [cs, csproj, razor]}
  css: {keywords: [css, scss, sass, tailwind, stylesheet, 样式表], hints: [less]}
  dart: {keywords: [flutter], hints: [dart]}
  elixir: {keywords: [elixir], hints: [ex, exs]}
  go: {keywords: [golang, in go, for go, write go, go code, go developer, go engineer, go file,
    go service, go 语言, go 代码, go 工程师, go 开发], hints: [go]}
  html: {keywords: [html], hints: [htm]}
  java: {keywords: [java]}
  javascript: {keywords: [javascript, typescript, node.js, nodejs, vue, angular, svelte],
    hints: [js, jsx, mjs, ts, tsx, react]}
  kotlin: {keywords: [kotlin], hints: [kt, kts]}
  lua: {keywords: [lua]}
  make: {keywords: [makefile], hints: [mk]}
  markdown: {keywords: [markdown], hints: [md, mdx]}
  php: {keywords: [php, laravel]}
  posix: {keywords: [posix]}
  powershell: {keywords: [powershell], hints: [ps1, psm1]}
  python: {keywords: [python, django, fastapi], hints: [py, ipynb]}
  r: {keywords: [r code, in r, r 语言], hints: [r, rmd]}
  ruby: {keywords: [ruby], hints: [rb, rails]}
  rust: {keywords: [rust], hints: [rs]}
  scala: {keywords: [scala]}
  sql: {keywords: [sql]}
  swift: {keywords: [swift, swiftui]}
  terraform: {keywords: [terraform, hcl], hints: [tf]}
  yaml: {keywords: [yaml, yml]}
