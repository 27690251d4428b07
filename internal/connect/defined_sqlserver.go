package connect

import (
	"cmp"
	"strings"

	"github.com/pipelark/pipelark/internal/entra"
)

func (a *address) sqlServer() {
	if n, place, ok := a.place("server", "dataSource", "address", "addr", "networkAddress", "endpoint"); ok {
		if strings.HasPrefix(strings.ToLower(place), "tcp:") {
			place = place[len("tcp:"):]
		}
		place, port, _ := strings.Cut(place, ",")
		host, instance, _ := strings.Cut(strings.TrimSpace(place), `\`)
		if isAny(host, ".", "(local)") {
			host = "localhost"
		}
		a.locate(n, host)
		a.setPort(n, port)
		a.set("instance", unshield(instance))
	}
	// Fabric's activities may pick the database; its items answer to their ids.
	a.set("database", cmp.Or(a.text(a.link.database), a.get("database", "initialCatalog"), a.get("artifactId")))
	a.sqlServerSignIn()
	encrypt := a.choose(a.take("encrypt"), "true: mandatory true yes", "false: optional false no", "strict: strict")
	if encrypt != "false" || !a.query.Has("fedauth") { // false would give the token to a server whose certificate is not checked
		a.set("encrypt", encrypt)
	}
	a.set("trustservercertificate", a.flag("trustServerCertificate"))
	a.set("hostnameincertificate", a.get("hostNameInCertificate"))
	a.set("applicationintent", a.choose(a.take("applicationIntent"), "ReadOnly: ReadOnly", "ReadWrite: ReadWrite"))
	a.set("multisubnetfailover", a.flag("multiSubnetFailover"))
	a.set("failoverpartner", a.get("failoverPartner"))
	a.set("connecttimeout", a.get("connectTimeout", "connectionTimeout", "timeout"))
	a.refuseRest("workspaceId", "packetSize", "multipleActiveResultSets", "workstationId")
}

func (a *address) sqlServerSignIn() {
	user := a.readUser()
	integrated := a.take("integratedSecurity", "trustedConnection")
	kind := a.settings.Get("authenticationType")
	windows := isAny(integrated.Text(), "true", "yes", "sspi") || isAny(kind.Text(), "Windows")
	overridden := a.options.Has("auth") || a.options.Has("password")
	method := a.takeEntry("authentication")
	switch {
	case overridden:
	case method.inString && !keyAmong(method.Text(), "SqlPassword"):
		a.unsupportedAuthentication(method.Node)
		a.take("password", "pwd")
		return
	case windows && !strings.Contains(a.user, `\`) && a.user != standIn:
		a.Errorf(integrated.Or(kind), "unsupported-authentication", "Pipelark signs in to Windows only as a user of the form DOMAIN\\name").
			WithHint("give one in the mapping, as in as-defined?user=DOMAIN%5Cname&password=${PASSWORD}")
		a.take("password", "pwd")
		return
	}
	// With no credential at all, Azure signs in as the factory.
	fallback := ""
	if user.IsNull() && kind.IsNull() && !a.settings.Get("encryptedCredential").Exists() {
		fallback = entra.CLI
	}
	if a.signIn(fallback, "https://database.windows.net/.default", "SQL", "Windows") {
		a.user = ""
		a.set("fedauth", "ActiveDirectoryServicePrincipalAccessToken")
	} else if len(a.Problems) == 0 {
		a.Require(user)
	}
}
