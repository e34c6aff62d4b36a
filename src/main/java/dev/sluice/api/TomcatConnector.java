package dev.sluice.api;

import org.apache.coyote.http11.Http11NioProtocol;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.stereotype.Component;

/** Configures Tomcat's connector. */
@Component
class TomcatConnector implements WebServerFactoryCustomizer<TomcatServletWebServerFactory> {
    /** Every caller who waits for an agent holds five of these buffers, which are 8 kB unless they are set. */
    public static final class SmallBuffers extends Http11NioProtocol {
        private static final int BYTES = 2_048;

        public SmallBuffers() {
            setProperty("socket.appReadBufSize", String.valueOf(BYTES));
            setProperty("socket.appWriteBufSize", String.valueOf(2 * BYTES));
        }

        @Override
        public int getDesiredBufferSize() {
            return BYTES;
        }
    }

    @Override
    public void customize(TomcatServletWebServerFactory factory) {
        factory.setProtocol(SmallBuffers.class.getName());
        factory.addEngineValves(new FailedResponseValve(), new UnreadRequestValve());
        // An encoded slash stays inside its segment of a hook's path.
        factory.addConnectorCustomizers(connector -> connector.setEncodedSolidusHandling("passthrough"));
    }
}
