"""What kind of answer a question asks for, and what kinds a piece of text offers."""

import re

# Each type's wording in a normalised question, and in normalised knowledge.
_TYPES = {
    "number": (
        r"多少|几(?!乎)|多[大长宽高厚深远粗快久重]|限值|范围|标准是",
        r"(?<![(\d第a-z.])\d+(?![\d)条.])|\d\.\d",
    ),
    "length": (
        r"多[长宽高厚深远粗](?!时间)|(?:多少|几)个?(?:毫米|米|公分|厘米|公里|mm)|[长宽高厚深]度|距离|间[距隙]|半径|直径",
        r"\d[mck]?m(?![a-z/])",
    ),
    "time": (
        r"多久|多长时间|(?:多少|几)个?(?:天|日|年|月|小时|分钟|秒|钟头)|期限|时限|周期|几[次遍回]",
        r"\d(?:日|个月|年|h|min|s|个工作日)|每[日天周月季年半]|立即|半年",
    ),
    "when": (
        r"(?:什么|啥)(?:时候|情况|条件)|何时|哪[天年]|(?:哪些|哪种|何种)情[况形]",
        r"[时前后]$|情[况形]|\d年|之日",
    ),
    "speed": (r"多快|限速|速度|时速|跑多少", r"km/h"),
    "money": (r"多少钱|[罚赔奖付收].{0,3}多少|多少[元块]|金额|几[倍成]", r"\d元|\d%|\d倍|\d‰"),
    "force": (r"扭[矩力]|力矩|拧.{0,3}多|多大.?[劲力]|压力|多少牛", r"n·m|\dkn|[km]pa"),
    "temperature": (r"(?:多少|几)度|[轨气]温|温度", r"\d度"),
    "count": (r"(?:多少|几)(?:个|人|根|台|辆|种|类|级|处|节)", r"\d(?:个|人|名|根|台|辆|种|类|级|处)"),
    "penalty": (r"罚|处分|后果|判|坐牢|拘留|犯法|追[责究]|[咋怎]么?样$", r"罚|处分|刑事责任|责令|拘留|没收"),
    "who": (
        r"谁|哪个?(?:部门|单位|机关|机构|级)|哪[儿里]?[管批]",
        r"部门|机构|机关|政府|企业|单位|负责|国务院|[运货责理]人|[段局]|员",
    ),
    "definition": (
        r"[什啥]么?[是叫]|[什啥]么?意思|是[什啥]么?$|定义|指的?是?[什啥]|叫[什啥]|算",
        r"是指|称为|叫|所称|简称|是",
    ),
    "cause": (r"为[什啥何]|原因|[咋怎]么?回事|[咋怎]么?(?:造成|引起)", r"原因|由于|因为|造成|导致|引起"),
    "purpose": (r"作用|[干做][什啥嘛]|[什啥]么?用|目的", r"作用|用于|用以|为了|防止|保[持证]"),
    "method": (r"[咋怎]么?[办弄修整处做调]|如何|方法|步骤|措施", r"方法|采用|采取|进行|处理|整治|措施|应"),
    "list": (
        r"哪些|哪几|都有[什啥]|包[括含]|组成|分[为成几哪]",
        r"^\(\w{1,2}\)|下列|包括|分为|组成|、.*、|:$",
    ),
    "permission": (
        r"能不能|可不可以|行不行|[能可让准许行].*[吗不么]$|允许|是否|要不要|用不用",
        r"禁止|严禁|不[得准应宜能]|可以|允许|方[可准]|必须",
    ),
}
ANSWER_TYPES = tuple(_TYPES)
NUMBER, PENALTY, LIST = (1 << ANSWER_TYPES.index(name) for name in ("number", "penalty", "list"))
_ASKED = [re.compile(asked) for asked, _ in _TYPES.values()]
_OFFERED = [re.compile(offered) for _, offered in _TYPES.values()]


def _flags(patterns: list[re.Pattern[str]], normalised: str) -> int:
    text = normalised.strip(" \n,;。?!")
    return sum(1 << bit for bit, pattern in enumerate(patterns) if pattern.search(text))


def asked_types(normalised: str) -> int:
    """One bit for each of ANSWER_TYPES."""
    return _flags(_ASKED, normalised)


def offered_types(normalised: str) -> int:
    return _flags(_OFFERED, normalised)
