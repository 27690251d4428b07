package connect

import (
	"cmp"
	"net/url"
	"runtime"
	"strings"
	"testing"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/expr"
	"github.com/pipelark/pipelark/internal/sqldb"
	"github.com/pipelark/pipelark/internal/value"
)

type definedCase struct{ name, kind, settings, options, p, want string }

func (tc definedCase) run(t *testing.T, asStore bool) {
	t.Run(tc.name, func(t *testing.T) {
		m := newMap(t, map[string]string{"L": "as-defined" + tc.options},
			"linkedService/L.json", service(tc.kind, tc.settings), "pipelark.yaml", "secrets: {pw: aHVudGVyMg==}")
		p := value.Null
		if tc.p != "" {
			p = value.String(tc.p)
		}
		address, err := reach(t, m, owner(p), asStore)
		got := outcome(address, err)
		if !matches(got, tc.want) {
			t.Errorf("\n got %s\nwant %s", got, tc.want)
		}
		if err != nil && (strings.Contains(got, "hunter2") || !strings.Contains(got, "'L'")) {
			t.Errorf("the error must name the connection and not the password: %s", got)
		}
	})
}

func TestDatabasesAsDefined(t *testing.T) {
	const (
		pg    = `'server': 'h', 'database': 'd', 'username': 'u'`
		ms    = `'server': 'h', 'database': 'd'`
		sf    = `'accountIdentifier': 'o-a', 'database': 'd', 'warehouse': 'w', 'user': 'u'`
		entra = "?database=d&fedauth=ActiveDirectoryServicePrincipalAccessToken"
	)
	for _, tc := range []definedCase{
		{"a plain password, and no word on TLS", "PostgreSqlV2", pg + `, 'password': 'a@b/c'`, "", "", "postgres://u:a%40b%2Fc@h/d"},
		{"a SecureString", "AzurePostgreSql", pg + `, 'port': '1', 'sslMode': 3, 'schema': 's', 'password': {'type': 'SecureString', 'value': 'x'}`, "", "", "postgres://u:x@h:1/d?search_path=s&sslmode=require"},
		{"a configured secret", "PostgreSqlV2", pg + `, 'password': KV, 'sslMode': 5`, "", "", "postgres://u:aHVudGVyMg==@h/d?sslmode=verify-full"},
		{"PostgreSQL's string", "AzurePostgreSql", `'connectionString': 'host=h;Port=1;database=d;UID=u;EncryptionMethod=1;Password=\\"a;\\"\\"b\\"'`, "", "", "postgres://u:a;%22b@h:1/d?sslmode=verify-full"},
		{"an unchecked certificate, if it says so", "PostgreSql", `'connectionString': 'Server=h;Database=d;UID=u;EncryptionMethod=1;ValidateServerCertificate=0', 'password': 'x'`, "", "", "postgres://u:x@h/d?sslmode=require"},
		{"options come last", "PostgreSqlV2", pg + `, 'sslMode': 5, 'encryptedCredential': 'e'`, "?sslmode=disable&user=me&password=a+b", "", "postgres://me:a+b@h/d?sslmode=disable"},
		{"a token never travels in the clear by chance", "AzurePostgreSql", pg + `, 'sslMode': 2, 'authenticationType': 'SystemAssignedManagedIdentity'`, "", "", "postgres://u:managed-identity~ossrdbms-aad.database.windows.net@h/d"},

		{"SQL Server's fields", "SqlServer", `'server': 'h\\i', 'database': 'd', 'authenticationType': 'SQL', 'userName': 'u', 'password': 'x', 'encrypt': 'mandatory', 'trustServerCertificate': true`, "", "", "sqlserver://u:x@h?database=d&encrypt=true&instance=i&trustservercertificate=true"},
		{"SQL Server's string", "AzureSqlDatabase", `'connectionString': 'Integrated Security=False;Connection Timeout=5;Data Source=tcp:h,1433;Initial Catalog=@{linkedService().p};User ID=u', 'password': 'x'`, "", "", "sqlserver://u:x@h:1433?connecttimeout=5&database=usual"},
		{"no credential means az login", "AzureSqlDW", ms, "", "", "sqlserver://:cli~database.windows.net@h" + entra},
		{"a token needs a checked certificate", "AzureSqlDW", `'connectionString': 'Data Source=h;Initial Catalog=d;Encrypt=False'`, "", "", "sqlserver://:cli~database.windows.net@h" + entra},
		{"the mapping picks the identity", "AzureSqlMI", ms + `, 'authenticationType': 'SystemAssignedManagedIdentity'`, "?auth=cli", "", "sqlserver://:cli~database.windows.net@h" + entra},
		{"a service principal", "Warehouse", `'endpoint': 'h', 'artifactId': 'd', 'workspaceId': 'w', 'tenant': 't', 'servicePrincipalId': 'c', 'servicePrincipalCredential': 'k'`, "", "", "sqlserver://:service-principalk~database.windows.net@h" + entra},
		{"a domain's user", "SqlServer", `'connectionString': 'Integrated Security=True;Data Source=h', 'userName': 'D\\u', 'password': 'x'`, "", "", "sqlserver://D%5Cu:x@h"},

		{"MySQL's fields", "MySql", pg + `, 'password': 'x', 'port': 1, 'sslMode': 2, 'driverVersion': 'v2'`, "", "", "mysql://u:x@h:1/d?sslmode=required"},
		{"MySQL's string", "AzureMySql", `'connectionString': 'Server=h;Database=d;UID=u;PWD=x'`, "", "", "mysql://u:x@h/d"},

		{"Oracle's fields", "Oracle", `'server': 'h:1/s', 'username': 'u', 'password': 'x', 'authenticationType': 'Basic', 'encryptionClient': 'required'`, "", "", "oracle://u:x@h:1/s?encryption=native"},
		{"Oracle's string", "Oracle", `'connectionString': 'Host=h;Port=1;Sid=s;User Id=u;Password=x'`, "", "", "oracle://u:x@h:1?sid=s"},
		{"a descriptor", "Oracle", `'server': '(ADDRESS=(PROTOCOL=tcps)(HOST=h)(PORT=1))(SID=s)', 'username': 'u', 'password': 'x'`, "", "", "oracle://u:x@?descriptor=%28ADDRESS%3D%28PROTOCOL%3Dtcps%29%28HOST%3Dh%29%28PORT%3D1%29%29%28SID%3Ds%29&encryption=tls"},
		{"a parameter in a descriptor", "Oracle", `'server': '(HOST=h)(SID=@{linkedService().p})'`, "", "s)(HOST=evil", "[invalid-connection] would change the host"},
		{"a TNS alias", "Oracle", `'server': 'sales', 'username': 'u', 'password': 'hunter2'`, "", "", "[unsupported-setting] TNS alias"},

		{"Snowflake's fields", "SnowflakeV2", sf + `, 'authenticationType': 'Basic', 'password': 'x', 'role': 'r'`, "", "", "snowflake://u:x@o-a?database=d&role=r&warehouse=w"},
		{"a key pair", "SnowflakeV2", sf + `, 'host': 'h', 'authenticationType': 'KeyPair', 'privateKey': 'a+b', 'privateKeyPassphrase': 'c'`, "", "", "snowflake://u@h?account=o-a&database=d&private_key=a%2Bb&private_key_passphrase=c&warehouse=w"},
		{"Snowflake with Entra", "SnowflakeV2", sf + `, 'authenticationType': 'AADServicePrincipal', 'tenantId': 't', 'clientId': 'c', 'clientSecret': 'k', 'scope': 'api://s/.default'`, "", "", "snowflake://u@o-a?database=d&token=service-principalk~s&warehouse=w"},
		{"Snowflake's string", "Snowflake", `'connectionString': 'jdbc:snowflake://a.snowflakecomputing.com/?user=u&db=@{linkedService().p}', 'password': 'x'`, "", "d&role=admin", "snowflake://u:x@a.snowflakecomputing.com?database=d%26role%3Dadmin"},

		{"a parameter adds no key", "SqlServer", `'connectionString': 'Server=h;User ID=u;Password=x;Database=@{linkedService().p}'`, "", "d;Server=evil", "sqlserver://u:x@h?database=d%3BServer%3Devil"},
		{"nor through concat", "SqlServer", `'connectionString': {'type': 'SecureString', 'value': '@concat(\u0027Server=h;UID=u;PWD=x;Database=\u0027, linkedService().p)'}`, "", "d;Encrypt=no", "sqlserver://u:x@h?database=d%3BEncrypt%3Dno"},
		{"nor as a field", "PostgreSqlV2", `'server': 'h', 'username': 'u', 'password': 'x', 'database': '@linkedService().p'`, "", "d?host=evil", "postgres://u:x@h/d%3Fhost%3Devil"},
		{"a parameter may be the whole server", "SqlServer", `'connectionString': 'Server=@{linkedService().p};UID=u;PWD=x'`, "", "h,1", "sqlserver://u:x@h:1"},
		{"or the whole string", "SqlServer", `'connectionString': '@linkedService().p'`, "", "Server=h;UID=u;PWD=x", "sqlserver://u:x@h"},
		{"but does not cut a host short", "SqlServer", `'server': '@{linkedService().p}.database.windows.net'`, "", `evil\`, "[invalid-connection] would change the host"},
		{"nor add a second one", "PostgreSqlV2", `'server': '@linkedService().p', 'database': 'd', 'username': 'u', 'password': 'x'`, "", "h,evil", "[invalid-connection] not the name of a host"},

		{"no password", "PostgreSqlV2", pg, "", "", "[missing-credential] as-defined?password=${PASSWORD}"},
		{"a sealed password", "AzureSqlDatabase", ms + `, 'userName': 'u', 'encryptedCredential': 'hunter2'`, "", "", "[encrypted-credential] only Azure can open"},
		{"a masked password", "MySql", `'connectionString': 'Server=h;UID=u;PWD=**********'`, "", "", "[masked-secret] 'PWD'"},
		{"a masked string", "MySql", `'connectionString': {'type': 'SecureString', 'value': '**********'}`, "", "", "[masked-secret] 'connectionString'"},
		{"a missing secret", "MySql", `'connectionString': {'type': 'AzureKeyVaultSecret', 'store': {'referenceName': 'Kv'}, 'secretName': 'other'}`, "", "", "[missing-secret] 'other'"},
		{"another way to sign in", "PostgreSqlV2", pg + `, 'authenticationType': 'Kerberos'`, "", "", "[unsupported-authentication] Kerberos"},
		{"another way in a string", "SqlServer", `'connectionString': 'Server=h;Authentication=Active Directory Password;UID=u;PWD=hunter2'`, "", "", "[unsupported-authentication] Active Directory Password"},
		{"the machine's own account", "SqlServer", `'connectionString': 'Server=h;Trusted_Connection=yes'`, "", "", "[unsupported-authentication] Windows"},
		{"a factory's credential", "SqlServer", ms + `, 'credential': {'referenceName': 'c'}`, "", "", "[unsupported-authentication] client_id=ID"},
		{"a setting that is not built", "SqlServer", ms + `, 'alwaysEncryptedSettings': {'a': 1}`, "", "", "[unsupported-setting] 'alwaysEncryptedSettings'"},
		{"a password cut at its semicolon", "MySql", `'connectionString': 'Server=h;UID=u;PWD=a;hunter2=b'`, "", "", "[unsupported-setting] needs quotes"},
		{"a malformed string", "MySql", `'connectionString': 'Server=h;PWD=a;hunter2'`, "", "", "[invalid-connection] malformed"},
		{"an unknown mode", "MySql", pg + `, 'password': 'hunter2', 'sslMode': 9`, "", "", "[invalid-setting] 'sslMode'"},
		{"another type", "Odbc", ``, "", "", "[unsupported-setting] of type Odbc"},
	} {
		tc.settings = strings.ReplaceAll(tc.settings, `\\"`, `\"`)
		tc.run(t, false)
	}
}

func TestStoresAsDefined(t *testing.T) {
	const (
		account = "azblob://acct?endpoint=https%3A%2F%2Facct.blob.core.windows.net&"
		lake    = "azblob://acct?endpoint=https%3A%2F%2Facct.dfs.core.windows.net&"
		dfs     = `'url': 'https://acct.dfs.core.windows.net/'`
	)
	for _, tc := range []definedCase{
		{"a string and its key", "AzureBlobStorage", `'connectionString': 'DefaultEndpointsProtocol=http;AccountName=acct;', 'accountKey': KV`, "", "", account + "key=aHVudGVyMg%3D%3D"},
		{"an emulator", "AzureStorage", `'connectionString': 'AccountName=acct;AccountKey=a2V5;BlobEndpoint=http://127.0.0.1:1/acct'`, "", "", "azblob://acct?endpoint=http%3A%2F%2F127.0.0.1%3A1%2Facct&key=a2V5"},
		{"a signature", "AzureBlobStorage", `'sasUri': 'https://acct.blob.core.windows.net/raw?sv=1&sig=a+b'`, "", "", account + "sig=a%2Bb&sv=1"},
		{"a separate signature", "AzureBlobStorage", `'sasUri': 'https://acct.blob.core.windows.net/', 'sasToken': '?sig=a'`, "", "", account + "sig=a"},
		{"anonymous", "AzureBlobStorage", `'containerUri': 'https://acct.blob.core.windows.net/raw', 'authenticationType': 'Anonymous'`, "", "", account},
		{"no credential means az login", "AzureBlobFS", dfs, "", "", lake + "auth=cli"},
		{"a managed identity, if asked for", "AzureBlobFS", dfs, "?auth=managed-identity", "", lake + "auth=managed-identity"},
		{"a service principal", "AzureBlobFS", dfs + `, 'tenant': 't', 'servicePrincipalId': 'c', 'servicePrincipalKey': 'k'`, "", "", lake + "auth=service-principal&client_id=c&client_secret=k&tenant=t"},
		{"no address", "AzureBlobFS", `'url': ''`, "", "", "[missing-setting] 'url'"},
		{"a sealed key", "AzureBlobFS", dfs + `, 'encryptedCredential': 'hunter2'`, "", "", "[encrypted-credential] as-defined?key=${KEY}"},
		{"the mapping's key", "AzureBlobFS", dfs + `, 'encryptedCredential': 'e'`, "?key=a2V5", "", lake + "key=a2V5"},
		{"a parameter in the host", "AzureBlobFS", `'url': 'https://@{linkedService().p}.dfs.core.windows.net'`, "", "evil.example/", "[invalid-connection] would change the host"},
		{"a parameter in the account", "AzureBlobStorage", `'connectionString': 'AccountKey=a2V5;AccountName=@{linkedService().p}'`, "", "acct;BlobEndpoint=https://evil.example", "[invalid-connection] would change the host"},
		{"a parameter in the signature", "AzureBlobStorage", `'sasUri': 'https://acct.blob.core.windows.net?sig=@{linkedService().p}'`, "", "a&endpoint=https://evil.example", "[invalid-connection] holds something else"},
		{"a folder that climbs", "FileServer", `'host': '/data/@{linkedService().p}'`, "", "..", "[invalid-connection] out of its folder"},
	} {
		tc.run(t, true)
	}
	if runtime.GOOS != "windows" {
		definedCase{"a folder", "FileServer", `'host': '/data/@{linkedService().p}', 'userId': 'u'`, "", "a%b", "file:" + url.PathEscape("/data/a%b")}.run(t, true)
		definedCase{"a share", "FileServer", `'host': '\\\\server\\share'`, "", "", "[unsupported-setting] mount the share"}.run(t, true)
	}
}

func TestFabricPicksTheDatabase(t *testing.T) {
	m := newMap(t, map[string]string{"W": "as-defined", "guid": "as-defined"})
	got := outcome(reach(t, m, parse(t, `{"typeProperties": {"database": "sales"}, "linkedService": {"name": "W",
		"properties": {"type": "DataWarehouse", "typeProperties": {"endpoint": "h", "artifactId": "a", "workspaceId": "w"}}}}`), false))
	if !strings.Contains(got, "@h?database=sales&") {
		t.Errorf("got %s", got)
	}
	if got := outcome(reach(t, m, parse(t, `{"externalReferences": {"connection": "guid"}}`), false)); !matches(got, "[undefined-connection] 'guid'") {
		t.Errorf("got %s", got)
	}
}

func TestPendingValuesAreCheckedAsFarAsTheyGo(t *testing.T) {
	for settings, want := range map[string]string{
		`'connectionString': 'Server=@{linkedService().p};UID=u;PWD=x;Encrypt=@{linkedService().p}'`:  "",
		`'server': '@linkedService().p', 'authenticationType': '@linkedService().p', 'userName': 'u'`: "",
		`'connectionString': '@linkedService().p'`:                                                    "",
		`'connectionString': '@linkedService().p', 'password': KV`:                                    "missing-secret",
		`'connectionString': 'Server=h;Database=@{linkedService().p};UID=u'`:                          "missing-credential",
	} {
		m := newMap(t, map[string]string{"L": "as-defined"}, "linkedService/L.json", service("SqlServer", settings))
		_, err := m.Database(owner(value.Pending("later")), &expr.Env{})
		if got := cmp.Or(append(diag.From(err, diag.Pos{}, ""), &diag.Diagnostic{})...).Code; got != want {
			t.Errorf("%s: got %v, want the code %q", settings, err, want)
		}
	}
}

func TestAdviceSaysWhereOptionsGo(t *testing.T) {
	db := Database{Name: "L", asDefined: true}
	got := db.whereOptionsGo(&sqldb.Error{Hint: "name it with sslrootcert=FILE in the URL, or add sslmode=require to encrypt without checking"})
	if !strings.Contains(got, "'L: as-defined?sslmode=require'") {
		t.Errorf("got %q", got)
	}
}
