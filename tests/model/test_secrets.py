"""What `redact` hides, and what it leaves."""

import pytest

from cpscan.model.secrets import redact


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("java -Ddb.password=hunter2 -cp a.jar", "java -Ddb.password=*** -cp a.jar"),
        ("-Djavax.net.ssl.keyStorePassword=a&b;c Main", "-Djavax.net.ssl.keyStorePassword=*** Main"),
        ("gradle -Ptoken=hunter2 build", "gradle -Ptoken=*** build"),
        ("-Dpassword='two words' x", "-Dpassword=*** x"),
        ('"-Dpassword=two words" x', '"-Dpassword=***" x'),
        (r"-Dpassword=two\ words x", "-Dpassword=*** x"),
        ("AWS_SECRET_ACCESS_KEY=hunter2 java", "AWS_SECRET_ACCESS_KEY=*** java"),
        ("--password hunter2 --user me", "--password *** --user me"),
        ("-storepass hunter2", "-storepass ***"),
        ("curl -u me:hunter2", "curl -u me:***"),
        ("https://me:hunter2@example.org/a", "https://***@example.org/a"),
        ("https://me:hun/t@er2@example.org/a", "https://***@example.org/a"),
        ("https://hunter2@example.org/a", "https://***@example.org/a"),
        ("https://example.org/a?x=1&access_token=hunter2&y=2", "https://example.org/a?x=1&access_token=***&y=2"),
        ("https://example.org/a?X-Amz-Signature=hunter2", "https://example.org/a?X-Amz-Signature=***"),
        ("jdbc:oracle:thin:me/hunter2@db", "jdbc:oracle:thin:***@db"),
        ("<password>two words</password>", "<password>***</password>"),
        ("<passphrase>\n  <![CDATA[a<b]]></passphrase>", "<passphrase>\n  ***</passphrase>"),
        ("Authorization: Basic aHVudGVyMg==\nnext", "Authorization: ***\nnext"),
        ("Private-Token: hunter2", "Private-Token: ***"),
        ('{"apiKey": "two words", "a": 1}', '{"apiKey": "***", "a": 1}'),
        ("password: hunter2", "password: ***"),
        ("bad ghp_" + "a" * 36, "bad ghp_***"),
    ],
)
def test_a_secret_is_hidden(text: str, shown: str) -> None:
    assert redact(text) == shown
    assert redact(shown) == shown


@pytest.mark.parametrize(
    "text",
    [
        "java.lang.NoSuchMethodError: 'void org.example.Token.setPassword(java.lang.String)'",
        "org.example.BadCredentialsException: no such user",
        "org.example:token:1.0 and org.example:api-key:jar:2.0",
        "java -cp lib/secret-1.0.jar:lib/jwt-token.jar -Dauthor=me org.example.Password --verbose",
        "http://example.org:8080/a/@b",
        "unexpected token: }",
    ],
)
def test_other_text_is_left_alone(text: str) -> None:
    assert redact(text) == text
