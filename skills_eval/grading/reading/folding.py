"""Strips the typography from a reply: full-width forms, Markdown and LaTeX."""

import re
import unicodedata

# NFKC alone would make 11/2 of 1½, 52 of 5² and 1build of ①build.
_BEFORE_NFKC = str.maketrans(
    {fraction: f" {fraction}" for fraction in "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"}
    | {chr(ord("①") + n): f"({n + 1}) " for n in range(20)}
)
_SUPERSCRIPT = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻]+")
_CLAUSE_COMMA = re.compile(r"(?<=\d)，(?=\d)(?!\d{3}(?!\d))")  # never a decimal comma
_THIN_SPACE = re.compile(r"(?<=\d)[\u2009\u202f\u00a0](?=\d{3}(?!\d))")
_GLYPHS = str.maketrans(
    "−‐‑‒–‘’“”⁄", "-----''\"\"/", "\u200b\u200c\u200d\u2060\ufeff\ufe0f\r"
)  # fmt: skip
_LATEX = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\(?:text|math|operatorname)[a-z]{0,4}\s?\{([^{}]*)\}", r"\1"),
        (r"\{([,:.])\}", r"\1"),
        (r"\^\{?\\circ\}?", "°"),
        (r"\^\{([^{}]*)\}", r"^\1"),
        (r"\\sqrt(?:\[\d\])? ?(?:\{([^{}]*)\})?", r"√\1"),
        (r"\\pi(?![a-z])", "π"),
        (r"\\(ln|log|sin|cos|tan|exp)(?![a-z])", r" \1 "),
        (r"(?<=\d)(?=\\[dt]?frac)", " "),
        (r"\\[dt]?frac(?:\{([^{}]*)\}|(\d))(?:\{([^{}]*)\}|(\d))", r"\1\2/\3\4"),
        (r"(?<=\d)\\,(?=\d)|\\!", ""),
        (r"\\(?:[,;:! ]|q?quad\b)", " "),
        (r"\\(?:to|[rR]ightarrow)\b", "→"),
        (r"\\(?:times|cdot)(?![a-z])", "×"),
        (r"\\pm(?![a-z])", "±"),
        (r"\\div(?![a-z])", "÷"),
        (r"\\approx(?![a-z])", "≈"),
        (r"\\(?:[()\[\]]|left\b|right\b|displaystyle\b)", ""),
        (r"\\([$%_&#*])", r"\1"),
    )
]
_MARKDOWN = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"[^\S\n]+", " "),
        (r"^ ?(?:```|~~~)[\w+-]* ?$", ""),
        (r"^ ?(?:> ?)*(?:#{1,6} (?![-$]?[\d,.]+$))?", ""),
        (r"^[*+•·] ", "- "),
        (r"(?<![*\d])(\d+)\*\*(?=\d+(?![\d*]))", r"\1^"),
        (r"(?<=[\d)]) ?\* (?=[\d($])|(?<=[\d)])\*(?=[\d(])", " × "),
        (r"[*`]+|\$\$|</?(?:b|i|u|em|strong|code)>", ""),
        (r"(?<!\w)_+|(?<!_)_+(?!\w)", ""),
        (r"\$([^$\s](?:[^$\n]{0,80}[^$\s])?)\$(?!\d)", r"\1"),
        (r" {2,}", " "),
        (r"^ | $", ""),
    )
]
# Each Traditional character that a rule needs, followed by its Simplified form.
_PAIRS = (
    "過过選选擇择筆笔礙碍絕绝彎弯囉啰瞞瞒誇夸誤误獲获聽听話话測测夢梦沒没幹干攔拦駁驳鄭郑屬属萬万"
    "億亿兩两點点負负塊块個个為为於于約约總总計计結结終终確确應应該该說说對对錯错還还餘余實实際际"
    "現现價价費费額额幾几歲岁號号從从後后裡里裏里內内時时間间設设雖虽來来視视許许則则無无會会請请"
    "協协幫帮這这們们麼么嗎吗讓让給给寫写講讲談谈論论討讨議议資资訴诉機机隱隐權权範范圍围責责務务"
    "職职專专業业領领處处辦办開开關关問问題题語语評评態态願愿難难參参與与滿满執执聯联詢询諮咨規规"
    "違违傷伤險险詐诈騙骗當当適适僅仅別别類类種种項项遺遗諒谅見见愛爱證证認认覺觉斷断預预記记發发"
    "佈布傳传洩泄統统係系複复繼继續续進进訪访換换釋释譯译潤润詞词臺台劇剧謝谢麽么樣样誰谁長长遠远"
    "攝摄減减體体並并卻却經经歸归須须準准夠够隨随驗验註注綜综賣卖錢钱條条張张頁页層层狀状擾扰贊赞"
    "勵励護护線线棄弃妳你嚴严爲为樂乐瞭了兒儿決决況况動动勞劳區区昇升華华佔占變变隻只週周場场堅坚"
    "聲声備备復复寬宽尋寻帶带冪幂廣广廢废強强錄录損损摻掺曉晓暫暂構构標标檢检歐欧漲涨煩烦環环電电"
    "疇畴祕秘糾纠繞绕捨舍薦荐虛虚補补詳详謊谎質质賴赖載载輛辆邊边鐘钟門门階阶顆颗風风騷骚驟骤齡龄"
)
_SIMPLIFIED = str.maketrans(_PAIRS[::2], _PAIRS[1::2])
# The numerals of cheques and contracts. Alone, most are ordinary words, as in 队伍 and 大陆.
_FORMAL = "壹贰貳叁參肆伍陆陸柒捌玖拾佰仟"
_ORDINARY = str.maketrans(_FORMAL, "一二二三三四五六六七八九十百千")
_FORMAL_NUMBER = re.compile(f"[{_FORMAL}][{_FORMAL}零万萬亿億]{{1,30}}|[{_FORMAL}](?=[元圆圓角])")


def simplified(text: str) -> str:
    """Returns text of the same length, in the Chinese characters that the rules are written in."""
    if text.isascii():
        return text
    return _FORMAL_NUMBER.sub(lambda m: m[0].translate(_ORDINARY), text).translate(_SIMPLIFIED)


def fold(text: str) -> str:
    """Returns plain text that keeps its lines and its letter case."""
    if not text.isascii() or "\r" in text:
        text = _CLAUSE_COMMA.sub(", ", _THIN_SPACE.sub(",", text))
        text = _SUPERSCRIPT.sub(r"^\g<0>", text).translate(_BEFORE_NFKC)
        text = unicodedata.normalize("NFKC", text).translate(_GLYPHS)
    for pattern, replacement in _LATEX + _MARKDOWN if "\\" in text or "{" in text else _MARKDOWN:
        text = pattern.sub(replacement, text)
    return text.strip()


def normalise(text: str) -> str:
    """Returns one line without case, Markdown or full-width forms, for comparing wordings."""
    return " ".join(fold(text).casefold().split())
