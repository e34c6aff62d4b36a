<!-- Here rather than in application.properties, so that it also holds for the commands that start no server. -->
<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level %logger{0}: %message%n</pattern>
    </encoder>
  </appender>
  <!-- It would log each of a connected database's errors, with the values that they quote. -->
  <logger name="org.mariadb" level="off"/>
  <root level="warn">
    <appender-ref ref="console"/>
  </root>
</configuration>
