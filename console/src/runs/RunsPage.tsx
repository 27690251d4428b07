export { NoSuchPage as Component } from "../shell/Errors.tsx";
