var e=(e,t)=>`${e.toLocaleString(`en`)} ${t}${e===1?``:`s`}`;function t(e,...t){let n=t.join(`
`).toLowerCase();return e.toLowerCase().split(/\s+/).every(e=>n.includes(e))}export{t as n,e as t};