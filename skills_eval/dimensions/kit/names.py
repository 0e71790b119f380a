"""Draws invented names. Within a list none contains another, so a grader can tell them apart."""

from skills_eval.model.dimension import Draw

_PEOPLE = (
    "Amara Boris Chloe Dmitri Elena Farid Greta Hiro Imani Jonas Keiko Lucas Marta Nadia Omar "
    "Priya Quentin Rosa Sven Tariq Ursula Viktor Wendy Ximena Yusuf Zofia",
    "王磊 李娜 张伟 刘洋 陈静 杨帆 赵敏 黄涛 周琳 吴昊 徐佳 孙鹏 胡悦 朱琪 高翔 林峰 何欣 郭宇 "
    "罗丹 梁爽 宋阳 郑凯 谢菲 韩雪 唐骏 冯媛",
)
_CITIES = (
    "Lisbon Oslo Dublin Vienna Prague Madrid Zurich Toronto Denver Osaka Nairobi Lima Perth Warsaw",
    "北京 上海 广州 深圳 杭州 成都 武汉 西安 南京 重庆 苏州 青岛 厦门 长沙",
)
_PRODUCTS = (
    "keyboard monitor router webcam headset printer scanner projector tablet charger speaker lamp",
    "键盘 显示器 路由器 摄像头 耳机 打印机 扫描仪 投影仪 平板 充电器 音箱 台灯",
)
_SERVICES = (
    "auth billing catalog checkout courier gateway indexer inventory ledger mailer notifier "
    "payroll pricing profile ranking renderer scheduler search shipping uploader vault webhook"
)
_PROJECTS = (
    "Aster Basalt Cobalt Dynamo Ember Fjord Garnet Harbor Indigo Juniper Kestrel Lumen Mistral",
    "青松 白鹭 赤霞 星河 远帆 晨曦 飞燕 磐石 流萤 长风 碧波 紫竹 金桂",
)


def people(draw: Draw, count: int) -> list[str]:
    """Returns up to 26."""
    return draw.sample(draw.local(*_PEOPLE).split(), count)


def cities(draw: Draw, count: int) -> list[str]:
    """Returns up to 14."""
    return draw.sample(draw.local(*_CITIES).split(), count)


def products(draw: Draw, count: int) -> list[str]:
    """Returns up to 12."""
    return draw.sample(draw.local(*_PRODUCTS).split(), count)


def projects(draw: Draw, count: int) -> list[str]:
    """Returns up to 13."""
    return draw.sample(draw.local(*_PROJECTS).split(), count)


def services(draw: Draw, count: int) -> list[str]:
    """Returns up to 22. Chinese teams name their services in English too."""
    return [f"{name}-svc" for name in draw.sample(_SERVICES.split(), count)]


def codes(draw: Draw, prefix: str, count: int) -> list[str]:
    """Returns distinct ids of equal length, such as INV-4821."""
    return [f"{prefix}-{number}" for number in draw.sample(range(1000, 10000), count)]
