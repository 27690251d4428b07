package connect

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/entra"
	"github.com/pipelark/pipelark/internal/filestore/blob"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/loopback"
)

// storeReaders turn a linked service into a URL, by the URL's scheme.
var storeReaders = map[string]func(*fields) string{"azblob": (*fields).blobURL, "file": (*fields).folderURL}

// storeURL is empty while a part of it is not known.
func (d *definition) storeURL(scheme string) string {
	f, ok := d.fields(splitPairs)
	if !ok {
		return ""
	}
	return storeReaders[scheme](f)
}

// folderURL reads a folder with the rights of this process, whoever the linked service names.
func (f *fields) folderURL() string {
	n, folder, ok := f.place("host")
	f.refuseRest("userId", "password")
	f.refuseOptions("it takes none")
	switch {
	case !ok:
		return ""
	case isShielded(folder) || strings.Contains(folder, ".."):
		f.Errorf(n, "invalid-connection", "'host' could lead out of its folder").WithHint("a parameter in it must be one name, without slashes or '..'")
	case !filepath.IsAbs(folder):
		f.Errorf(n, "unsupported-setting", "its host is not a folder of this machine").WithHint("mount the share, and map the connection to file:///PATH")
	}
	return "file:" + url.PathEscape(filepath.Clean(folder))
}

func (f *fields) blobURL() string {
	account, suffix := f.get("accountName"), f.get("endpointSuffix")
	anonymous := isAny(f.settings.Get("authenticationType").Text(), "Anonymous") || f.settings.Get("containerUri").Exists()
	at := f.takeEntry("url", "serviceEndpoint", "sasUri", "containerUri", "blobEndpoint")
	if account == "" && f.Require(at.Node).IsNull() {
		return ""
	}
	endpoint, signature := f.blobEndpoint(at)
	credential := f.blobCredential(at.Node, signature, anonymous)
	f.refuseRest("accountKind", "defaultEndpointsProtocol", "queueEndpoint", "tableEndpoint", "fileEndpoint")
	if f.stopped() || f.deferred {
		return ""
	}
	if strings.Contains(account+endpoint+suffix, ";") || strings.ContainsAny(suffix, separators) {
		f.strayHost(f.settings.Get("connectionString").Or(at.Node))
		return ""
	}
	address, err := blob.URLFromConnectionString("AccountName=" + account + ";BlobEndpoint=" + endpoint + ";EndpointSuffix=" + suffix)
	if err != nil {
		f.Errorf(f.settings.Get("connectionString").Or(at.Node), "invalid-connection", "%v", err)
	}
	for key := range f.options {
		credential.Set(key, f.options.Get(key))
	}
	return address + "&" + encodeQuery(credential)
}

// blobEndpoint drops a container from the address, since datasets name their own.
func (f *fields) blobEndpoint(at entry) (endpoint, signature string) {
	var address string
	if at.inString && !at.IsPending() {
		address = f.checkHost(at.Node, f.whole(at.shielded))
	} else {
		address = f.webAddress(at.Node)
	}
	u, err := url.Parse(address)
	if address == "" || err != nil || u.Host == "" {
		return address, "" // refused later, if it is there
	}
	endpoint = u.Scheme + "://" + u.Host
	if loopback.Is(u.Hostname()) { // an emulator has the account in the path
		account, _, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
		endpoint += "/" + account
	}
	return endpoint, u.RawQuery
}

func (f *fields) blobCredential(at jsontree.Node, signature string, anonymous bool) url.Values {
	key, token := f.take("accountKey"), f.take("sasToken", "sharedAccessSignature")
	if slices.ContainsFunc([]string{"key", "sig"}, f.options.Has) {
		return url.Values{}
	}
	sealed := f.settings.Get("encryptedCredential").Exists()
	// With an address and no credential at all, Azure signs in as the factory.
	fallback := ""
	if key.IsNull() && token.IsNull() && !sealed && !anonymous && keyAmong(at.Key(), "url", "serviceEndpoint") && !at.IsNull() {
		fallback = entra.CLI
	}
	switch id := f.identity(fallback); {
	case id.Auth != "":
		credential := url.Values{}
		for option, text := range map[string]string{"auth": id.Auth, "tenant": id.Tenant, "client_id": id.ClientID, "client_secret": id.ClientSecret} {
			if text != "" {
				credential.Set(option, text)
			}
		}
		return credential
	case !token.IsNull() || strings.Contains(signature, "sig="):
		fields, _ := url.ParseQuery(strings.ReplaceAll(strings.TrimPrefix(cmp.Or(f.text(token), signature), "?"), "+", "%2B")) // the store refuses what is left incomplete
		for name := range fields {
			if !strings.HasPrefix(name, "s") && name != standIn {
				f.Errorf(token.Or(at), "invalid-connection", "its shared access signature holds something else too").WithHint("copy it again from the account")
			}
		}
		return fields
	case anonymous || sameKey(at.Key(), "sasUri") && !sealed:
		return url.Values{}
	}
	return url.Values{"key": {f.credential(key, "key")}}
}
