import re

import cn2an
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from speech.pieces import split_into_pieces
from speech.pronunciation import pronounce
from speech.reading import read_aloud

# Written, then spoken.
TABLE = """
1435mm ¦ 一千四百三十五毫米
1435 mm ¦ 一千四百三十五毫米
１４３５ｍｍ ¦ 一千四百三十五毫米
1435㎜ ¦ 一千四百三十五毫米
1,435mm ¦ 一千四百三十五毫米
100，200 ¦ 一百，二百
30 5 ¦ 三十，五
1462.4mm ¦ 一千四百六十二点四毫米
0.05mm ¦ 零点零五毫米
.5mm ¦ 零点五毫米
500m-1km ¦ 五百米到一公里
110m ¦ 一百一十米
1005m ¦ 一千零五米
2mm ¦ 两毫米
12mm ¦ 十二毫米
0.2mm ¦ 零点二毫米
2000元 ¦ 两千元
2万元 ¦ 两万元
2号道岔 ¦ 二号道岔
第2个 ¦ 第二个
18#道岔 ¦ 十八号道岔
-2~+4mm ¦ 负二到正四毫米
−2～＋4mm ¦ 负二到正四毫米
-4~-2mm ¦ 负四到负二毫米
+0.2~0 ¦ 正零点二到零
+6，-2 ¦ 正六，负二
+6/-2mm ¦ 正六，负二毫米
+3-1mm ¦ 正三，负一毫米
+2 +1 +4 ¦ 正二，正一，正四
调整量-4mm ¦ 调整量负四毫米
3-5mm ¦ 三到五毫米
3mm-5mm ¦ 三毫米到五毫米
3—5天 ¦ 三到五天
3个-5个 ¦ 三个到五个
1~2次 ¦ 一到两次
200km/h-250km/h ¦ 二百公里每小时到二百五十公里每小时
200（含）-250km/h ¦ 二百，含，到二百五十公里每小时
1435mm-1438mm=-3mm ¦ 一千四百三十五毫米减一千四百三十八毫米等于负三毫米
1×2+1×5 ¦ 一乘二加一乘五
20*30mm ¦ 二十乘三十毫米
130~170N·m ¦ 一百三十到一百七十牛米
150N.m ¦ 一百五十牛米
150 N•m ¦ 一百五十牛米
70mm2 ¦ 七十平方毫米
70mm² ¦ 七十平方毫米
5m³ ¦ 五立方米
0.5m/s² ¦ 零点五米每二次方秒
10³ ¦ 十的三次方
1.18×10⁻⁵ ¦ 一点一八乘十的负五次方
≥50m ¦ 大于等于五十米
≤45km/h ¦ 小于等于四十五公里每小时
＜0.35mm ¦ 小于零点三五毫米
>=3 ¦ 大于等于三
800m≤R＜2000m ¦ 八百米小于等于R小于两千米
vmax＞250km/h ¦ 最高速度大于二百五十公里每小时
±1mm ¦ 正负一毫米
1435±2mm ¦ 一千四百三十五正负二毫米
20‰ ¦ 千分之二十
12.5% ¦ 百分之十二点五
10~15% ¦ 百分之十到百分之十五
10%-15% ¦ 百分之十到百分之十五
±5% ¦ 正负百分之五
350km/h ¦ 三百五十公里每小时
350KM/H ¦ 三百五十公里每小时
200/250km/h ¦ 二百，二百五十公里每小时
60kg/m ¦ 六十公斤每米
2mm/3m ¦ 两毫米每三米
1667根/km ¦ 一千六百六十七根每公里
1次/月 ¦ 一次每月
长度（m） ¦ 长度，米
880MPa ¦ 八百八十兆帕
27.5kV ¦ 二十七点五千伏
220V ¦ 二百二十伏
5A ¦ 五安
A类 ¦ A类
0.06Ω ¦ 零点零六欧
240min ¦ 二百四十分钟
2h ¦ 两小时
1h30min ¦ 一小时三十分钟
5000t ¦ 五千吨
-10℃~+20℃ ¦ 负十摄氏度到正二十摄氏度
45° ¦ 四十五度
3°10′47″ ¦ 三度十分四十七秒
φ22mm ¦ 直径二十二毫米
1/18 ¦ 十八分之一
1/1500 ¦ 一千五百分之一
1/2~2/3 ¦ 二分之一到三分之二
11/12 ¦ 十二分之十一
½ ¦ 二分之一
1½ ¦ 一又二分之一
1:40 ¦ 一比四十
1：20 ¦ 一比二十
1∶1.5 ¦ 一比一点五
K12+300 ¦ 十二公里三百米
K12+030 ¦ 十二公里三十米
K12+000 ¦ 十二公里整
DK105+250.5 ¦ DK一百零五公里二百五十点五米
K12+300~K13+100 ¦ 十二公里三百米到十三公里一百米
K12+300-K13+100 ¦ 十二公里三百米到十三公里一百米
K12+300~+500 ¦ 十二公里三百米到十二公里五百米
第3.5.2条 ¦ 第三点五点二条
第3.10.12条 ¦ 第三点十点十二条
第3.10条 ¦ 第三点十条
第84条 ¦ 第八十四条
表3.5.2-1 ¦ 表三点五点二杠一
（1）钢轨；（2）轨枕 ¦ 第一，钢轨；第二，轨枕
①检查 ¦ 第一，检查
2015年4月24日 ¦ 二零一五年四月二十四日
2015-04-24 ¦ 二零一五年四月二十四日
2012-2015年 ¦ 二零一二年到二零一五年
100年 ¦ 一百年
8:05 ¦ 八点零五分
0:00-4:30 ¦ 零点到四点三十分
拨打12306 ¦ 拨打幺二三零六
CRTSⅢ型 ¦ CRTS三型
CRTS II型 ¦ CRTS二型
CPⅢ ¦ CP三
Ⅳ级 ¦ 四级
V型 ¦ V型
Ⅲ 2根 ¦ 三，两根
WJ-8 ¦ WJ杠八
WJ-7、WJ-8B ¦ WJ杠七、WJ杠八B
W300-1a ¦ W三百杠一A
CTCS-3级 ¦ CTCS杠三级
ZPW-2000A ¦ ZPW杠两千A
U71Mn ¦ U七十一MN
C40 ¦ C四十
R2000m ¦ R两千米
M24×60 ¦ M二十四乘六十
G1234次 ¦ G一二三四次
TB/T 3276-2011 ¦ TBT三二七六杠二零一一
1 435 mm ¦ 一千四百三十五毫米
10 000 ¦ 一万
3 2 100mm ¦ 三，二，一百毫米
15 2‰ ¦ 十五，千分之二
30 5 ≤2 ¦ 三十，五，小于等于二
1OOmm ¦ 一百毫米
l.5m ¦ 一点五米
1435+6-2mm ¦ 一千四百三十五，正六，负二毫米
1435⁺⁶₋₂mm ¦ 一千四百三十五，正六，负二毫米
10⁺²₀mm ¦ 十，正二，零毫米
+5/0 ¦ 正五，零
32m+48m+32m ¦ 三十二米加四十八米加三十二米
(32+48+32)m ¦ 三十二加四十八加三十二米
（70±10）N ¦ 七十正负十牛
(130~170)N·m ¦ 一百三十到一百七十牛米
300 N · m ¦ 三百牛米
100Ω·m ¦ 一百欧米
1万t·km ¦ 一万吨公里
20ºC ¦ 二十摄氏度
3°10'47" ¦ 三度十分四十七秒
3‱ ¦ 万分之三
700Mt ¦ 七百兆吨
50μA ¦ 五十微安
2.5L/s ¦ 二点五升每秒
0.15g ¦ 零点一五G
500g ¦ 五百克
AC220V ¦ 交流二百二十伏
DC 600V ¦ 直流六百伏
DC-32型 ¦ DC杠三十二型
500V/2500V ¦ 五百伏，两千五百伏
2X25m ¦ 二乘二十五米
4-φ22 ¦ 四个直径二十二
H=11.8V²/R ¦ H等于十一点八乘V的二次方除以R
2组 ¦ 两组
2分之1 ¦ 二分之一
1:20~1:40 ¦ 一比二十到一比四十
1:30~4:30 ¦ 一点三十分到四点三十分
k12+300 ¦ 十二公里三百米
第3.5.2-3.5.4条 ¦ 第三点五点二到三点五点四条
第（2）款 ¦ 第二款
3.10节 ¦ 三点十节
I、II级 ¦ 一、二级
IIIa型 ¦ 三A型
No.18道岔 ¦ 十八号道岔
60N钢轨 ¦ 六十N钢轨
60N ¦ 六十牛
T109次 ¦ T一零九次
ZD6-D型 ¦ ZD六杠D型
GW4-27.5型 ¦ GW四杠二十七点五型
353130B型 ¦ 三五三一三零B型
75W-90 ¦ 七十五W杠九十
08-32捣固车 ¦ 零八杠三十二捣固车
TG/GW115-2012 ¦ TGGW一百一十五杠二零一二
《铁路法》第十八条。 ¦ 铁路法第十八条。
★注意★ ¦ 注意
"""


@pytest.mark.parametrize(("written", "spoken"), [line.split(" ¦ ") for line in TABLE.strip("\n").split("\n")])
def test_specifications_are_read_as_workers_say_them(written, spoken):
    assert read_aloud(written) == spoken


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.decimals(-99_999_999, 99_999_999, places=2) | st.integers(-99_999, 99_999))
def test_a_length_keeps_its_value(value):
    spoken = read_aloud(f"偏差为{value}mm").removeprefix("偏差为").removesuffix("毫米")
    assert cn2an.cn2an(spoken, "normal") == pytest.approx(float(value))


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.text("0123456789.,:-+~/%‰mkhKNW·()（）第条年 \n³Ⅲ①=^", max_size=30) | st.text(max_size=30))
def test_any_text_becomes_sayable_pieces(text):
    words = read_aloud(text)
    assert re.fullmatch("[A-Z㐀-鿿，。？；：、]*", words)
    assert "".join(split_into_pieces(words)) == words


def test_the_first_piece_is_short_and_no_number_is_cut():
    words = read_aloud("正线的标准轨距为1435mm并且在任何情况下允许偏差都不得超过-2~+4mm" * 3)
    pieces = list(split_into_pieces(words))
    assert len(pieces[0]) <= 11
    assert sum(piece.count("一千四百三十五毫米") for piece in pieces) == 3
    assert sum(piece.count("负二") + piece.count("正四毫米") for piece in pieces) == 6


def test_endless_text_is_cut_to_what_a_voice_can_take():
    for words in ("一二三" * 200, "W" * 500, "钢轨" * 300):
        assert max(map(len, split_into_pieces(words))) <= 80


@pytest.mark.parametrize(
    ("words", "syllables"),
    [
        ("无砟", "wu2 zha3"),
        ("长钢轨", "chang2 gang1 gui3"),
        ("不得调车", "bu4 de2 diao4 che1"),
        ("全长为一百一十米", "quan2 chang2 wei2 yi4 bai3 yi1 shi2 mi3"),
        ("十八分之一", "shi2 ba1 fen1 zhi1 yi1"),
        ("两千乘三", "liang3 qian1 cheng2 san1"),
        ("闭塞和塞门", "bi4 se4 he2 sai1 men2"),
        ("校直", "jiao4 zhi2"),
        ("CP三", "xi1 pi4 san1"),
    ],
)
def test_trade_words_get_their_own_readings(words, syllables):
    assert " ".join(syllable for word in pronounce(words) for syllable in word) == syllables
