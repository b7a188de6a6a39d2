/** Who is signed in, their tokens, and the accounts. */

import { useMutation, useQuery } from "@tanstack/react-query";
import { answer, api, queryClient, type Schemas } from "./client";

export type Me = Schemas["Me"];

const ME = { queryKey: ["me"] };

// A session can end, or a role change, at any time.
api.use({
  onResponse({ response, schemaPath }) {
    const refused = response.status === 401 || response.status === 403;
    if (refused && schemaPath !== "/api/v1/me") void queryClient.invalidateQueries(ME);
  },
});

/** The user, or null if they must sign in first. */
export function useMe() {
  return useQuery({
    ...ME,
    queryFn: async () => {
      const { version } = await answer(api.GET("/api/v1/health"));
      return version === null ? null : answer(api.GET("/api/v1/me"));
    },
    retryOnMount: false,
  });
}

/** Nothing that one user loaded is shown to the next. */
function become(me: Me | null) {
  queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== "me" });
  queryClient.setQueryData(ME.queryKey, me);
}

export function useSignIn() {
  return useMutation({
    mutationFn: async (body: Schemas["SignIn"]) =>
      become(await answer(api.POST("/api/v1/session", { body }))),
    gcTime: 0,
  });
}

export function useSignOut() {
  return useMutation({
    mutationFn: async () => {
      await answer(api.DELETE("/api/v1/session"));
      become(null);
    },
  });
}

export function useChangePassword() {
  return useMutation({
    mutationFn: (body: Schemas["NewPassword"]) => answer(api.PUT("/api/v1/me/password", { body })),
  });
}

export function useTokens() {
  return useQuery({
    queryKey: ["live", "tokens"],
    queryFn: async () => (await answer(api.GET("/api/v1/tokens"))).items,
    staleTime: 0,
  });
}

export function useCreateToken() {
  return useMutation({
    mutationFn: (body: Schemas["TokenRequest"]) => answer(api.POST("/api/v1/tokens", { body })),
  });
}

export function useRevokeToken() {
  return useMutation({
    mutationFn: (token_id: number) =>
      answer(api.DELETE("/api/v1/tokens/{token_id}", { params: { path: { token_id } } })),
  });
}

export function useAccounts() {
  return useQuery({
    queryKey: ["live", "accounts"],
    queryFn: async () => (await answer(api.GET("/api/v1/accounts"))).items,
    staleTime: 0,
  });
}

export function useCreateAccount() {
  return useMutation({
    mutationFn: (body: Schemas["NewAccount"]) => answer(api.POST("/api/v1/accounts", { body })),
  });
}

export function useChangeAccount() {
  return useMutation({
    mutationFn: ({ id, ...body }: Schemas["AccountChange"] & { id: number }) =>
      answer(
        api.PATCH("/api/v1/accounts/{account_id}", { params: { path: { account_id: id } }, body }),
      ),
  });
}
