"""What a column's name suggests about whether it is a key. The patterns match the result of `words_of`."""

import re
import unicodedata

# Under these names, values that hardly repeat identify the rows.
_KEY_NAME = re.compile(
    r"(.* )?(customer|cust|user|client|member|account|acct|employee|patient|student|session|order|invoice"
    r"|transaction|policy|record|case) ?(id|num|number|nbr|no|nr|key)|(.* )?(id|uuid|guid|key|no|nr)|id .*"
    r"|.*(编号|序号|編號|序號|学号|工号|账号|卡号|单号|行号|证号|号码|學號)|#|№|index|idx|row"
    r"|row ?(names?|num|number)|serial( number)?|unnamed \d+|index level \d+"
)
RANK_NAME = re.compile(r"(.* )?(rank(ing)?|place|position|seed)|.*(排名|名次)")
ROW_NAME = re.compile(
    r"(day|sample|instance|example|case|record|item|observation)s?|(样本|样例|实例|示例|记录|樣本|實例)[号號]?"
)
PERSON_NAME = re.compile(r"(.* )?name|.*(姓名|名称|名字|名稱)")

# The rest are for keys that may repeat, such as `customer_id` in a table of orders.
_PEOPLE = (
    "customer|cust|user|client|member|account|acct|employee|patient|student|subject|participant|respondent"
    "|person|household|family|visitor|player|device|客户|顾客|用户|会员|患者|病人|学生|员工|受试者|被试|家庭|设备"
)
_WORDS_IN_ID = "aid|oid|acid|valid|solid|grid|brid|liquid|fluid|lipid|rapid|humid|covid|gravid|morbid"
_TRANSACTIONS = "session|order|invoice|transaction|policy|record|case|订单"
_THINGS = (
    "product|item|sku|article|stock|store|shop|branch|outlet|warehouse|region|country|state|province|city|county"
    "|district|area|zip|post|postal|category|type|class|status|brand|model|plan|channel|campaign|department"
    "|reason|error|diagnosis|industry|occupation|flight|route|产品|商品|门店|店铺|仓库|地区|区域|省份|城市|邮政"
    "|类别|类型|品类|品牌|型|渠道|部门|行业|诊断"
)
_ID = "id|uuid|guid|key|编号|編號|序号|序號"
_CODE = "code|代码|代碼|编码|編碼|代号"
# These end the names of counts and positions too, as in `visit_no`, so the values must be many.
_NUMBER = "number|nbr|no|nr|ref|号码|号|號"


def _name(stem: str, ending: str) -> re.Pattern[str]:
    """Whole words in English, where `customerid` may be one word. Chinese has no spaces."""
    return re.compile(rf"(.*[^a-z])?({stem}) ?({ending})")


OF_A_PERSON = _name(f"({_PEOPLE}) ?({_ID}|{_CODE}|{_NUMBER})|学号|學號|工号|账号|卡号|证号", "")
BARE_ID = re.compile(rf"id( ({_PEOPLE}))?|uuid|guid|编号|編號")
OF_A_THING = _name(_THINGS, f"{_ID}|{_CODE}|{_NUMBER}")
A_THING = _name(_THINGS, f"({_ID}|{_CODE}|{_NUMBER}|name|description|名称?|名稱)?")
# `donorid` and `USUBJID` are keys, but some ordinary words end in id too.
SURE_KEY = _name(f"{_ID}|{_CODE}|(?!([a-z]*({_WORDS_IN_ID})|bid|mid|kid)$)[a-z]+id", "")
CODES = _name(_CODE, "")
_LIKELY_KEY = _name(
    f"{_NUMBER}|({_PEOPLE}|{_TRANSACTIONS}) ?(num|no)|({_PEOPLE}) ?name|e ?mail( address)?|姓名|邮箱", ""
)
PERSON = re.compile(_PEOPLE)
# Periods and positions have an order, so thresholds suit them. 信号 is a signal.
_PERIODS = "date|day|week|month|quarter|year|period|time|日期|信"
_POSITIONS = "cycle|step|round|episode|visit|trial|page|line|floor|sequence|iteration|atomic"
NO_KEY = _name(f"({_PERIODS}) ?({_ID}|{_CODE}|{_NUMBER})|({_POSITIONS}) ?({_NUMBER})", "")
# A weak sign, since `paid` and `casino` end so too.
KEY_ENDING = re.compile(r".*(id|num|number|nbr|no|nr|key|code|ref|号)")


def words_of(name: str) -> str:
    """`PassengerId` and `passenger_id` as `passenger id`, and `编 号` as `编号`."""
    spaced = re.sub(
        r"(?<=[^A-Z])(?=[A-Z])|(?<=[^\x00-\x7f])(?=[a-z])", " ", unicodedata.normalize("NFKC", name)
    )
    words = " ".join(re.findall(r"[^\W_]+", spaced.lower()))
    return re.sub(r"(?<=[一-鿿]) (?=[一-鿿])", "", words) or name


def may_be_key(name: str) -> bool:
    """Whether the name alone makes it worth counting the column's distinct values."""
    words = words_of(name)
    signs = (OF_A_PERSON, BARE_ID, SURE_KEY, _LIKELY_KEY, PERSON)
    return not NO_KEY.fullmatch(words) and any(sign.fullmatch(words) for sign in signs)


def is_key_name(name: str) -> bool:
    """Whether the name is one that the rows' own key would have."""
    return bool(_KEY_NAME.fullmatch(words_of(name)))
