FROM maven:3-eclipse-temurin-25 AS build
WORKDIR /source
COPY . .
RUN ./sluice build && java -Djarmode=tools -jar target/sluice.jar extract --destination /app

FROM eclipse-temurin:25-jre
RUN useradd --system --home-dir /data --create-home sluice
COPY --from=build /source/src/main/jvm.options /app/
COPY --from=build /app /app
USER sluice
VOLUME /data
ENV SLUICE_HOST=0.0.0.0 SLUICE_DATA_DIR=/data
EXPOSE 8080
# The rest of the container's memory is for the JavaScript workers, and for the embedded PostgreSQL if that is used.
ENTRYPOINT ["java", "@/app/jvm.options", "-XX:MaxRAMPercentage=50", "-jar", "/app/sluice.jar"]
