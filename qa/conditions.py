"""The conditions that tell near twins apart: words that exclude one another, codes and quantities."""

import re
import zlib
from typing import NamedTuple

from qa.quantities import UNITS, quantities

# Within a group one word excludes the others. Spellings of one word are joined by "/".
_GROUPS = (
    "有砟/有渣/有碴 无砟/无渣/无碴", "单位/公司 个人/私人", "直线 曲线/弯道", "轻伤 重伤", "静态 动态",
    "桥梁/桥上 隧道/洞内 路基", "正线 站线 到发线 专用线", "托运人/发货人 承运人 收货人",
    "昼间/白天 夜间/晚上/夜里", "特别重大/特大 重大事故 较大事故 一般事故",
    "客运列车/旅客列车/客车 货运列车/货物列车/货车",
    "尖轨 基本轨 心轨 翼轨 护轨", "作业验收 经常保养 计划维修 临时补修", "高速铁路/高铁 普速/其他铁路",
    "板式 双块式", "欠超高 过超高", "上股/外股/外轨 下股/内股/内轨", "直股/直向 侧股/曲股/侧向通过",
    "垂直磨耗/垂向磨耗/垂磨 侧面磨耗/侧向磨耗/侧磨", "纵向 横向 竖向", "上游 下游", "上行 下行", "内侧 外侧",
    "夏季/夏天 冬季/冬天", "市区 郊区 村镇", "区间 站内", "木枕 混凝土枕", "单线 双线/复线", "重车 空车",
    "进站 出站", "整车 零担 集装箱", "施工天窗 维修天窗", "紧急处理 临时处理 永久处理",
    "全部责任/全责 主要责任/主责 重要责任 次要责任/次责 同等责任", "最大/最高 最小/最低",
    "接触线 承力索", "铝热焊 闪光焊 气压焊",
    "固定区 伸缩区 缓冲区", "圆曲线 缓和曲线 竖曲线", "有人看守 无人看守", "交流 直流", "定位 反位",
)  # fmt: skip
_WORDS = {
    spelling: (group, float(value))
    for group in _GROUPS
    for value, word in enumerate(group.split())
    for spelling in word.split("/")
}
_WORD = re.compile("|".join(sorted(_WORDS, key=len, reverse=True)))
_CODE = re.compile(r"(?<![a-z\d])([a-z]{1,6})(\d{1,6})(?!\d)")
_GRADE = re.compile(r"(?<![\d.])(\d{1,4}|(?<![a-z])[a-f]|[甲乙丙丁])([型号级类])")
_STEMS = str.maketrans("甲乙丙丁", "abcd")


class Condition(NamedTuple):
    """A range of values in a group. A word or code is one value, and has no `scale`."""

    group: int
    low: float
    high: float
    # The size of the quantity's unit in the group's base unit.
    scale: float = 0.0


def group_number(name: str) -> int:
    return zlib.crc32(name.encode())


# The group of numbers that have no unit.
BARE = group_number("")
SPEED = group_number("speed")


def labels(normalised: str) -> list[tuple[str, Condition]]:
    """Each word, code or grade that states a condition, with its spelling."""
    found = [(word, *_WORDS[word]) for word in _WORD.findall(normalised)]
    found += [(code[0], code[1], float(code[2])) for code in _CODE.finditer(normalised)]
    found += [
        (grade[0], grade[2], float(int(grade[1].translate(_STEMS), 16)))
        for grade in _GRADE.finditer(normalised)
    ]
    return [(spelling, Condition(group_number(group), value, value)) for spelling, group, value in found]


def conditions(normalised: str) -> list[Condition]:
    found = [condition for _, condition in labels(normalised)]
    for low, high, unit in quantities(normalised):
        dimension, scale = UNITS.get(unit, ("", 1))
        found.append(Condition(group_number(dimension), low, high, scale))
    return found
