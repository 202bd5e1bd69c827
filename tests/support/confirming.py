import html
import re


def losses_on(response):
    listed = re.search('<ul id="losses">(.*?)</ul>', response.text, re.DOTALL)
    return html.unescape(listed[1]) if listed else ""


def agreement_on(response):
    return {"confirmed": re.search(r'name="confirmed" value="(\w+)"', response.text)[1]}


def press_and_confirm(account, path):
    """Returns the page that comes after."""
    response = account.pages.post(path, follow=True)
    return account.pages.post(path, agreement_on(response), follow=True) if losses_on(response) else response


def remove(actor, member):
    return press_and_confirm(actor, f"/account/team/members/{member.user.pk}/remove/").text
