import { createContext } from "preact";
import { useContext } from "preact/hooks";

/** The query that makes a request concern the team's credentials. */
export const teams = { shared: true };

export const Whose = createContext<{ shared?: boolean }>({});

/** The query for the credentials that the enclosing section shows. */
export const useWhose = () => useContext(Whose);
