package dev.sluice.ui;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.SignIns;
import dev.sluice.access.User;
import dev.sluice.server.Oidc;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.security.authentication.LockedException;
import org.springframework.security.config.ObjectPostProcessor;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.oauth2.client.OAuth2LoginConfigurer;
import org.springframework.security.oauth2.client.oidc.userinfo.OidcUserRequest;
import org.springframework.security.oauth2.client.oidc.userinfo.OidcUserService;
import org.springframework.security.oauth2.client.registration.ClientRegistration;
import org.springframework.security.oauth2.client.registration.ClientRegistrations;
import org.springframework.security.oauth2.client.web.HttpSessionOAuth2AuthorizedClientRepository;
import org.springframework.security.oauth2.client.web.OAuth2AuthorizationRequestRedirectFilter;
import org.springframework.security.oauth2.core.ClientAuthenticationMethod;
import org.springframework.security.oauth2.core.oidc.OidcUserInfo;
import org.springframework.security.oauth2.core.oidc.user.DefaultOidcUser;
import org.springframework.security.oauth2.core.oidc.user.OidcUser;
import org.springframework.security.web.authentication.SimpleUrlAuthenticationFailureHandler;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** Signing in by OpenID Connect: the authorization code flow, with PKCE. */
record SingleSignOn(Oidc provider, @Nullable String publicUrl, SignIns signIns) {
    private static final String ID = "sso";
    static final String PATH = "oauth2/authorization/" + ID;
    private static final String USER_ID = "sluice.user";

    void configure(OAuth2LoginConfigurer<HttpSecurity> login) {
        // Discovery waits for the first sign-in, so that the server can start while the provider is down.
        Supplier<ClientRegistration> registration = SingletonSupplier.of(this::discover);
        var failed = new SimpleUrlAuthenticationFailureHandler("/login?error");
        login.loginPage("/login")
                .clientRegistrationRepository(id -> id.equals(ID) ? registration.get() : null)
                .authorizedClientRepository(new HttpSessionOAuth2AuthorizedClientRepository())
                .userInfoEndpoint(claims -> claims.oidcUserService(this::user))
                .defaultSuccessUrl("/flows")
                .failureHandler(failed)
                .addObjectPostProcessor(new ObjectPostProcessor<OAuth2AuthorizationRequestRedirectFilter>() {
                    @Override
                    public <F extends OAuth2AuthorizationRequestRedirectFilter> F postProcess(F filter) {
                        filter.setAuthenticationFailureHandler(failed);
                        return filter;
                    }
                });
    }

    private ClientRegistration discover() {
        try {
            ClientRegistration.Builder found = ClientRegistrations.fromOidcIssuerLocation(provider.issuer())
                    .registrationId(ID)
                    .clientId(provider.clientId())
                    .scope(provider.scopes())
                    .redirectUri(requireNonNullElse(publicUrl, "{baseUrl}") + "/login/oauth2/code/" + ID)
                    .clientSettings(ClientRegistration.ClientSettings.builder()
                            .requireProofKey(true)
                            .build());
            String secret = provider.clientSecret();
            return (secret == null
                            ? found.clientAuthenticationMethod(ClientAuthenticationMethod.NONE)
                            : found.clientSecret(secret))
                    .build();
        } catch (RuntimeException e) {
            LoggerFactory.getLogger(SingleSignOn.class)
                    .warn(
                            "Could not read the description of {}: {}",
                            provider.issuer(),
                            NestedExceptionUtils.getMostSpecificCause(e).toString());
            throw new Failure(
                    Failure.UNAVAILABLE,
                    "The provider can't be reached, or is not the one in SLUICE_OIDC_ISSUER. The server's log has the cause.");
        }
    }

    /** The principal's name is our id of the user, as after a sign-in by password. */
    private OidcUser user(OidcUserRequest request) {
        OidcUser theirs = new OidcUserService().loadUser(request);
        String address = ((ServletRequestAttributes) RequestContextHolder.currentRequestAttributes())
                .getRequest()
                .getRemoteAddr();
        try {
            User user = signIns.signInByOidc(provider, Json.of(theirs.getClaims()), address);
            // The ID token's claims are laid over these, and the provider must not get to name the user.
            String key = USER_ID + Ids.token();
            return new DefaultOidcUser(
                    List.of(),
                    theirs.getIdToken(),
                    new OidcUserInfo(Map.of(key, user.id().toString())),
                    key);
        } catch (Failure refused) {
            throw new LockedException(refused.getMessage(), refused);
        }
    }
}
